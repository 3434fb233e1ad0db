//! Finding one type for values of several.

use std::collections::HashSet;

use super::Mode;
use super::possible::{check, parts};
use crate::Type;

pub(super) fn common_type(types: &[Type], mode: Mode) -> Option<Type> {
    let first = types.first()?;
    if types.iter().all(|ty| ty == first) {
        return Some(first.clone());
    }
    let mut seen = HashSet::new();
    let types: Vec<Type> = types.iter().filter(|ty| seen.insert(*ty)).cloned().collect();
    let typed: Vec<&Type> = types.iter().filter(|ty| **ty != Type::Dynamic).collect();
    let count = |test: fn(&Type) -> bool| typed.iter().filter(|ty| test(ty)).count();
    let lists = count(|ty| matches!(ty, Type::List(_)));
    let sets = count(|ty| matches!(ty, Type::Set(_)));
    let maps = count(|ty| matches!(ty, Type::Map(_)));
    let tuples = count(|ty| matches!(ty, Type::Tuple(_)));
    let objects = count(|ty| matches!(ty, Type::Object(_)));
    if [lists, sets, maps, tuples, objects].contains(&typed.len()) {
        let has_dynamic = typed.len() < types.len();
        return if has_dynamic { Some(Type::Dynamic) } else { of_one_kind(&types, mode) };
    }
    let collection = if maps + objects == typed.len() && objects > 0 {
        with_collections(&types, Type::map, mode)
    } else if lists + tuples == typed.len() {
        with_collections(&types, Type::list, mode)
    } else if objects > 0 && tuples > 0 {
        return None;
    } else {
        None
    };
    collection.or_else(|| {
        let mut candidates = most_general_first(&types).into_iter();
        candidates.find(|candidate| all_convert(&types, candidate, mode)).cloned()
    })
}

fn all_convert(types: &[Type], to: &Type, mode: Mode) -> bool {
    types.iter().all(|from| check(from, to, mode).is_ok())
}

fn of_one_kind(types: &[Type], mode: Mode) -> Option<Type> {
    let first = types.first()?;
    let collection = match first {
        Type::List(_) | Type::Tuple(_) => Type::list,
        Type::Set(_) => Type::set,
        _ => Type::map,
    };
    if first.element().is_some() {
        let elements: Vec<Type> = types.iter().filter_map(Type::element).cloned().collect();
        let common = collection(common_type(&elements, mode)?);
        return all_convert(types, &common, mode).then_some(common);
    }
    if types.iter().all(|ty| same_layout(first, ty)) {
        let common = part_by_part(types, mode)?;
        if all_convert(types, &common, mode) {
            return Some(common);
        }
    }
    as_collection(types, collection, mode)
}

fn same_layout(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Tuple(a), Type::Tuple(b)) => a.len() == b.len(),
        (Type::Object(a), Type::Object(b)) => a.attributes.keys().eq(b.attributes.keys()),
        _ => false,
    }
}

/// For tuples or objects of one layout.
fn part_by_part(types: &[Type], mode: Mode) -> Option<Type> {
    let rows: Vec<Vec<Type>> = types.iter().map(parts).collect();
    let columns = (0..rows.first()?.len()).map(|column| {
        common_type(&rows.iter().map(|row| row[column].clone()).collect::<Vec<_>>(), mode)
    });
    let columns: Vec<Type> = columns.collect::<Option<_>>()?;
    Some(match types.first()? {
        Type::Object(object) => Type::object(object.attributes.keys().cloned().zip(columns)),
        _ => Type::tuple(columns),
    })
}

/// The list or map that holds every part of these tuples or objects.
fn as_collection(types: &[Type], collection: fn(Type) -> Type, mode: Mode) -> Option<Type> {
    let parts: Vec<Type> = types.iter().flat_map(parts).collect();
    let common = collection(common_type(&parts, mode)?);
    all_convert(types, &common, mode).then_some(common)
}

/// For tuples among lists, or objects among maps.
fn with_collections(types: &[Type], collection: fn(Type) -> Type, mode: Mode) -> Option<Type> {
    let is_structure = |ty: &&Type| matches!(ty, Type::Tuple(_) | Type::Object(_));
    let structures: Vec<Type> = types.iter().filter(is_structure).cloned().collect();
    let stand_in = as_collection(&structures, collection, mode)?;
    let replaced = types.iter().map(|ty| if is_structure(&ty) { &stand_in } else { ty });
    common_type(&replaced.cloned().collect::<Vec<_>>(), mode).filter(|ty| ty.element().is_some())
}

/// Each type comes after all that are more general, and otherwise in the given order.
fn most_general_first(types: &[Type]) -> Vec<&Type> {
    let mut waiting_for: Vec<usize> =
        types.iter().map(|ty| types.iter().filter(|other| outranks(other, ty)).count()).collect();
    let mut order: Vec<&Type> = types
        .iter()
        .zip(&waiting_for)
        .filter(|(_, count)| **count == 0)
        .map(|(ty, _)| ty)
        .collect();
    let mut done = 0;
    while let Some(&general) = order.get(done) {
        for (ty, count) in types.iter().zip(&mut waiting_for) {
            if outranks(general, ty) {
                *count -= 1;
                order.extend((*count == 0).then_some(ty));
            }
        }
        done += 1;
    }
    order
}

fn outranks(a: &Type, b: &Type) -> bool {
    rank(a, b) > 0
}

/// Positive if `a` is the better target of a conversion, negative if `b` is.
fn rank(a: &Type, b: &Type) -> i8 {
    let prefers = |a: &Type, b: &Type| match (a, b) {
        (Type::Dynamic, _) => false,
        (_, Type::Dynamic)
        | (Type::String, Type::Number | Type::Bool)
        | (Type::List(_), Type::Tuple(_) | Type::Set(_))
        | (Type::Tuple(_), Type::Set(_))
        | (Type::Map(_), Type::Object(_)) => true,
        _ => false,
    };
    match (a, b) {
        (Type::List(a), Type::List(b))
        | (Type::Set(a), Type::Set(b))
        | (Type::Map(a), Type::Map(b)) => rank(a, b),
        _ if same_layout(a, b) => {
            let ranks: Vec<i8> = parts(a).iter().zip(&parts(b)).map(|(a, b)| rank(a, b)).collect();
            i8::from(ranks.contains(&1)) - i8::from(ranks.contains(&-1))
        }
        _ => i8::from(prefers(a, b)) - i8::from(prefers(b, a)),
    }
}
