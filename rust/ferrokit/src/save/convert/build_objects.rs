//! From the objects and resources in a save to `Variant`s.

use ferrokit_save::{ChangedResource, Fields, Linked, Result, Step, Text, Value};
use godot::prelude::*;

use super::build::{Builder, Resolver, check_int, string};
use super::classes::ElementType;
use super::objects::{Field, Objects};
use super::variables::Variable;

impl Resolver for Objects<'_> {
    fn resolve(builder: &mut Builder<Self>, value: Value) -> Result<Variant> {
        match value {
            Value::Object(object) => builder.object(*object),
            Value::Reference(id) => Ok(builder.objects.referred_to(id)?.to_variant()),
            Value::Resource(path) => Ok(builder.objects.resource(&path)?.to_variant()),
            Value::ChangedResource(changed) => builder.changed_resource(*changed),
            Value::Linked(linked) => builder.linked(*linked),
            plain => builder.variant(plain),
        }
    }

    fn element_type(&self, name: &str) -> Result<ElementType> {
        self.classes().element_type(name)
    }
}

impl Builder<Objects<'_>> {
    fn object(&mut self, saved: ferrokit_save::Object) -> Result<Variant> {
        let node = self.objects.next_node();
        let object = self.objects.instance(node, &saved.class)?;
        let fields = self.fields(&object, &saved.class, saved.fields)?;
        self.objects.fill(node, fields);
        Ok(object.to_variant())
    }

    fn changed_resource(&mut self, saved: ChangedResource) -> Result<Variant> {
        let node = self.objects.next_node();
        let resource = self.objects.resource(&saved.path)?;
        let fields = self.fields(&resource.clone().upcast(), &saved.path, saved.fields)?;
        self.objects.change(node, resource.clone());
        self.objects.fill(node, fields);
        Ok(resource.to_variant())
    }

    fn fields(&mut self, object: &Gd<Object>, called: &str, saved: Fields) -> Result<Vec<Field>> {
        let variables = self.objects.variables(object);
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

    fn linked(&mut self, linked: Linked) -> Result<Variant> {
        let data = self.variant(linked.data);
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
