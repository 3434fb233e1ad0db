//! The calls that give schemas. What the model can't hold is left out and listed as a defect.

mod blocks;
mod shallow;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use blocks::{Converter, parse_type};
use bytes::Bytes;
use cty::{Path, Step, Text};
use proto::v6;

use super::parts::reply;
use super::{Wire, decode_only};
use crate::model::call::{GetProviderSchema, GetResourceIdentitySchemas, Listing, Reply};
use crate::model::schema::{
    Defect, DefectKind, Function, IdentityAttribute, IdentitySchema, Parameter, ProviderSchema,
    Schema, ServerCapabilities,
};
use crate::model::{Kind, Subject};

impl Wire for GetProviderSchema {
    fn requests(&self) -> Result<Vec<Bytes>, String> {
        Ok(vec![Bytes::new()])
    }

    fn reply(&self, messages: Vec<Bytes>, protocol: u8) -> Result<Reply<Self::Body>, String> {
        let response: shallow::Response = decode_only(messages)?;
        let Listing { items: functions, mut defects } = functions(response.functions);
        let provider_subject = Subject::new(Kind::Provider, "");
        if response.provider.is_none() {
            defects.push(at_root(&provider_subject, DefectKind::ProviderSchemaMissing));
        }
        let mut converter = Converter::new(protocol);
        let mut convert = |subject: &Subject, schema: shallow::Schema| {
            let Some(block) = schema.block else {
                defects.push(at_root(subject, DefectKind::BlockMissing));
                return Ok::<_, String>(Schema { version: schema.version, ..Schema::default() });
            };
            let converted = converter.block(block, 0)?;
            let found = converted.defects.into_iter();
            defects.extend(found.map(|(path, kind)| Defect {
                subject: subject.clone(),
                path,
                kind,
            }));
            Ok(Schema { version: schema.version, block: converted.block })
        };
        let provider = response.provider.map(|it| convert(&provider_subject, it)).transpose()?;
        let meta = response.provider_meta.map(|it| convert(&provider_subject, it)).transpose()?;
        let actions = response.actions.into_iter();
        let mut types = BTreeMap::new();
        for (kind, schemas) in [
            (Kind::Resource, response.resources),
            (Kind::Data, response.data_sources),
            (Kind::Ephemeral, response.ephemeral_resources),
            (Kind::List, response.lists),
            (
                Kind::Action,
                actions.map(|(name, it)| (name, it.schema.unwrap_or_default())).collect(),
            ),
            (Kind::StateStore, response.state_stores),
        ] {
            for (name, schema) in schemas {
                let subject = Subject::new(kind, name);
                let schema = convert(&subject, schema)?;
                types.insert(subject, schema);
            }
        }
        let schema = ProviderSchema {
            provider: provider.unwrap_or_default(),
            provider_meta: meta,
            types,
            functions,
            identities: BTreeMap::new(),
            capabilities: capabilities(response.capabilities.unwrap_or_default()),
            defects,
        };
        Ok(reply(response.diagnostics, schema))
    }
}

impl Wire for GetResourceIdentitySchemas {
    fn requests(&self) -> Result<Vec<Bytes>, String> {
        Ok(vec![Bytes::new()])
    }

    fn reply(&self, messages: Vec<Bytes>, _: u8) -> Result<Reply<Self::Body>, String> {
        let response: v6::get_resource_identity_schemas::Response = decode_only(messages)?;
        let identities = listing(Kind::Resource, response.identity_schemas, identity);
        Ok(reply(response.diagnostics, identities))
    }
}

fn at_root(subject: &Subject, kind: DefectKind) -> Defect {
    Defect { subject: subject.clone(), path: Path::default(), kind }
}

fn capabilities(message: v6::ServerCapabilities) -> ServerCapabilities {
    ServerCapabilities {
        plan_destroy: message.plan_destroy,
        get_provider_schema_optional: message.get_provider_schema_optional,
        move_resource_state: message.move_resource_state,
        generate_resource_config: message.generate_resource_config,
    }
}

/// A defect, with the name of the parameter or attribute that has it.
type Flaw = (Option<Text>, DefectKind);

fn listing<Message, Item>(
    kind: Kind,
    messages: BTreeMap<String, Message>,
    convert: fn(Message) -> Result<Item, Flaw>,
) -> Listing<Item> {
    let mut listing = Listing { items: BTreeMap::new(), defects: Vec::new() };
    for (name, message) in messages {
        match convert(message) {
            Ok(item) => drop(listing.items.insert(name.into(), item)),
            Err((part, defect)) => listing.defects.push(Defect {
                subject: Subject::new(kind, name),
                path: Path(part.map(Step::Attribute).into_iter().collect()),
                kind: defect,
            }),
        }
    }
    listing
}

fn functions(messages: BTreeMap<String, v6::Function>) -> Listing<Function> {
    listing(Kind::Function, messages, |message| {
        let returns = message.r#return.unwrap_or_default().r#type;
        Ok(Function {
            parameters: message.parameters.into_iter().map(parameter).collect::<Result<_, _>>()?,
            variadic: message.variadic_parameter.map(parameter).transpose()?,
            returns: parse_type(&returns).map_err(|defect| (None, defect))?,
        })
    })
}

fn parameter(message: v6::function::Parameter) -> Result<Parameter, Flaw> {
    let name = Text::from(message.name);
    Ok(Parameter {
        ty: parse_type(&message.r#type).map_err(|defect| (Some(name.clone()), defect))?,
        name,
        allow_null: message.allow_null_value,
        allow_unknown: message.allow_unknown_values,
        description: message.description,
    })
}

fn identity(message: v6::ResourceIdentitySchema) -> Result<IdentitySchema, Flaw> {
    let attributes = message.identity_attributes.into_iter().map(|attribute| {
        let name = Text::from(attribute.name);
        let converted = IdentityAttribute {
            ty: parse_type(&attribute.r#type).map_err(|defect| (Some(name.clone()), defect))?,
            required_for_import: attribute.required_for_import,
            optional_for_import: attribute.optional_for_import,
        };
        Ok((name, converted))
    });
    Ok(IdentitySchema {
        version: message.version,
        attributes: attributes.collect::<Result<_, _>>()?,
    })
}
