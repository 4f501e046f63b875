//! From the objects and resources in a save to `Variant`s.

use std::collections::HashSet;

use ferrokit_save::{ChangedResource, Fields, Linked, Result, Step, Text, Value};
use godot::prelude::*;

use super::build::{Builder, Resolver, check_int, string};
use super::classes::ElementType;
use super::missing::KitMissing;
use super::objects::{Field, Objects};
use super::packed::Packed;
use super::variables::Variable;

impl Resolver for Objects<'_> {
    fn resolve(builder: &mut Builder<Self>, value: Value) -> Result<Variant> {
        match value {
            Value::Object(object) => builder.object(*object),
            Value::Reference(id) => Ok(builder.objects.referred_to(id)?.to_variant()),
            Value::Resource(path) => Ok(builder.objects.resource(&path)?.to_variant()),
            Value::ChangedResource(changed) => builder.changed_resource(*changed),
            Value::Linked(linked) => builder.linked(*linked, Builder::variant),
            plain => builder.variant(plain),
        }
    }

    fn element_type(&self, name: &str) -> Result<ElementType> {
        self.named_type(name)
    }

    fn is_missing(&self, variant: &Variant) -> bool {
        KitMissing::of(variant).is_some()
    }

    fn left_untyped(&mut self, container: &Variant, model: Variant) {
        self.built.gaps.add_loose(container, model);
    }
}

impl Builder<Objects<'_>> {
    /// Builds the whole data, in the ordinary form or [`Packed`].
    pub(super) fn root(&mut self, value: Value, is_packed: bool) -> Result<Variant> {
        match value {
            _ if !is_packed => self.variant(value),
            Value::Linked(linked) => self.linked(*linked, Packed::build),
            _ => Packed::build(self, value),
        }
    }

    fn object(&mut self, saved: ferrokit_save::Object) -> Result<Variant> {
        let node = self.objects.next_node();
        let object = self.objects.instance(node, &saved.class)?;
        let fields = self.fields(&object, &saved.class, saved.fields)?;
        self.fill(node, &object, fields);
        Ok(object.to_variant())
    }

    fn changed_resource(&mut self, saved: ChangedResource) -> Result<Variant> {
        let node = self.objects.next_node();
        let resource = self.objects.resource(&saved.path)?;
        let fields = self.fields(&resource.clone().upcast(), &saved.path, saved.fields)?;
        if self.fill(node, &resource.clone().upcast(), fields) {
            self.objects.change(node, resource.clone());
        }
        Ok(resource.to_variant())
    }

    /// Tells whether the object is a real one. A [`KitMissing`] takes the fields as they are.
    fn fill(&mut self, node: usize, object: &Gd<Object>, fields: Vec<Field>) -> bool {
        let may_be_missing = !self.objects.built.gaps.missing.is_empty();
        let Some(missing) = may_be_missing
            .then(|| KitMissing::of(&object.to_variant()))
            .flatten()
        else {
            self.objects.fill(node, fields);
            return true;
        };
        let mut saved = missing.bind().fields.clone();
        fields
            .iter()
            .for_each(|field| saved.set(field.name.as_str(), &field.value));
        false
    }

    /// Gives each field that the class has no variable for its new name, unless another has that.
    fn rename(&self, object: &Gd<Object>, variables: &[Variable], saved: &mut Fields) {
        let has = |name: &str| variables.iter().any(|variable| variable.name == name);
        let mut taken: Option<HashSet<Text>> = None;
        for at in 0..saved.len() {
            if !has(&saved[at].0)
                && let Some(new) =
                    self.objects
                        .classes()
                        .rules()
                        .new_name(object, &saved[at].0, has)
                && (taken.get_or_insert_with(|| saved.iter().map(|it| it.0.clone()).collect()))
                    .insert(new.clone())
            {
                saved[at].0 = new;
            }
        }
    }

    fn fields(
        &mut self,
        object: &Gd<Object>,
        called: &str,
        mut saved: Fields,
    ) -> Result<Vec<Field>> {
        let variables = self.objects.variables(object);
        self.rename(object, &variables, &mut saved);
        let mut fields = Vec::with_capacity(saved.len());
        for (name, value) in saved {
            let variable = variables
                .iter()
                .find(|variable| variable.name == name)
                .cloned();
            let variable = variable.or_else(|| Variable::unlisted(object, &name));
            let value = check_field(&name, variable.as_ref(), &value, called)
                .and_then(|()| self.variant(value))
                .map_err(|error| error.within(Step::key(&name)))?;
            fields.push(Field {
                name,
                variable,
                value,
            });
        }
        Ok(fields)
    }

    fn linked(
        &mut self,
        linked: Linked,
        build: fn(&mut Self, Value) -> Result<Variant>,
    ) -> Result<Variant> {
        let data = build(self, linked.data);
        let data = data.map_err(|error| error.within(Step::key(Linked::DATA)))?;
        for (index, value) in linked.rest.into_iter().enumerate() {
            self.rest(value)
                .map_err(|error| error.within_all([Step::key(Linked::REST), Step::Index(index)]))?;
        }
        Ok(data)
    }

    /// Changes go with a built-in resource that only its file held, if a patch has removed it.
    fn rest(&mut self, value: Value) -> Result<()> {
        match value {
            Value::ChangedResource(changed) if self.objects.is_cut(&changed.path) => {
                self.objects.next_node();
                // The data may hold the objects in them too.
                let mut values = changed.fields.into_iter().map(|field| field.1);
                values.try_for_each(|value| self.variant(value).map(drop))
            }
            value => self.variant(value).map(drop),
        }
    }
}

fn check_field(name: &Text, variable: Option<&Variable>, value: &Value, owner: &str) -> Result<()> {
    match (variable, value) {
        (None, _) => string(name).map(drop),
        (Some(variable), Value::Float(number)) if variable.declared == VariantType::INT => {
            check_int(*number)
        }
        (Some(variable), _) => variable.check(value, owner),
    }
}
