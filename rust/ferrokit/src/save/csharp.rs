//! The methods through which the C# classes hand over their data and get it back.

use godot::classes::Script;
use godot::prelude::*;

use super::KitSaveSubsystem;
use super::convert::{self, Converter, Packed};

#[godot_api(secondary)]
impl KitSaveSubsystem {
    /// Wraps data that C# has written, for any method that saves.
    #[func]
    fn _pack(bytes: PackedByteArray, held: VarArray) -> Variant {
        Packed::wrap(bytes, held)
    }

    /// Gives an array with such data as a variant, or else the cause of a refusal.
    #[func]
    fn _unpack(bytes: PackedByteArray, held: VarArray) -> Variant {
        match convert::unpack(&Packed::wrap(bytes, held)) {
            Ok(data) => VarArray::from_iter([data]).to_variant(),
            Err(error) => error.to_string().to_variant(),
        }
    }

    /// Calls a method that loads. Its data is packed, unless a script has to see it first.
    #[func(gd_self)]
    fn _load_packed(mut this: Gd<Self>, method: StringName, arguments: VarArray) -> Variant {
        this.bind().is_for_csharp.set(true);
        let outcome = this.callv(&method, &arguments);
        this.bind().is_for_csharp.set(false);
        outcome
    }

    /// Has the members of a C# class saved that the engine does not reach. `getter` gives them as a
    /// dictionary, and `setter` takes the object and that. Both give a refusal as text.
    #[func]
    fn _register_members(&mut self, script: Gd<Script>, getter: Callable, setter: Callable) {
        let members = Some(Converter {
            to_data: getter,
            from_data: setter,
        });
        self.classes
            .change_rules(|rules| rules.script(&script).members = members);
    }
}
