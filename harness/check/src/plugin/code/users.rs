//! Which types use the functions that have changed.
//!
//! A type's roots are the functions that a call to it enters, and its constructors: those that put
//! one of these into a schema or an interface at the start. It uses all that its roots lead to.
//! All types use what the start and the configuration lead to by any other way than a constructor.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::parts::{Content, Part};
use super::revision::{MAX_PARTS, Revision};
use crate::model::Subject;

/// A function that leads straight to more constructors of other types is a list of types.
const MAX_BORROWED_CONSTRUCTORS: usize = 2;

/// The indexes of the functions that a provider was seen to enter.
#[derive(Default)]
pub struct Entered {
    pub at_start: BTreeSet<u32>,
    pub in_configure: BTreeSet<u32>,
    pub by_type: BTreeMap<Subject, BTreeSet<u32>>,
}

/// Each with the name of a changed function that it uses.
pub enum Users {
    All(String),
    /// A type whose constructor is not found may use any, and is in neither.
    Some {
        changed: BTreeMap<Subject, String>,
        unchanged: BTreeSet<Subject>,
    },
}

/// The functions come first, under their own indexes.
struct Graph {
    functions: usize,
    links: Vec<Vec<u32>>,
    /// Each with whether it only calls.
    users: Vec<Vec<(u32, bool)>>,
}

impl Graph {
    fn of(revision: &Revision) -> Option<Self> {
        let layout = &revision.new;
        let functions = layout.functions.len();
        let (mut objects, mut numbers) = (Vec::new(), HashMap::new());
        let mut graph = Self { functions, links: Vec::new(), users: vec![Vec::new(); functions] };
        while graph.links.len() < graph.users.len() {
            let number = Some(graph.links.len()).filter(|it| *it < MAX_PARTS)?;
            let links = match layout.functions.get(number) {
                Some(function) if function.name.is_none() => Vec::new(),
                Some(_) => Content::of(layout, Part::Function(number)).links,
                None => Content::of(layout, objects[number - functions]).links,
            };
            let link = |(part, is_call)| {
                let target = match part {
                    Part::Function(index) => index,
                    object => *numbers.entry(object).or_insert_with(|| {
                        objects.push(object);
                        graph.users.push(Vec::new());
                        graph.users.len() - 1
                    }),
                };
                graph.users[target].push((number as u32, is_call));
                target as u32
            };
            let links = links.into_iter().map(link).collect();
            graph.links.push(links);
        }
        Some(graph)
    }

    /// All that the starts lead to, each with one of those that does.
    fn spread<I: Iterator<Item = u32>>(
        starts: impl IntoIterator<Item = u32>,
        next: impl Fn(u32) -> I,
    ) -> HashMap<u32, u32> {
        let mut queue = std::collections::VecDeque::from_iter(starts);
        let mut origins = HashMap::from_iter(queue.iter().map(|it| (*it, *it)));
        while let Some(part) = queue.pop_front() {
            let origin = origins[&part];
            for other in next(part) {
                origins.entry(other).or_insert_with(|| (queue.push_back(other), origin).1);
            }
        }
        origins
    }

    fn reached_from(
        &self,
        starts: impl IntoIterator<Item = u32>,
        stops: &BTreeSet<u32>,
    ) -> HashMap<u32, u32> {
        Self::spread(starts, |part| {
            self.links[part as usize].iter().copied().filter(|it| !stops.contains(it))
        })
    }

    /// The nearest functions that point to it, by way of any objects.
    fn users_of(&self, function: u32, counts_calls: bool) -> BTreeSet<u32> {
        let is_function = |part: u32| (part as usize) < self.functions;
        let all = Self::spread([function], |part| {
            let users = self.users[part as usize]
                .iter()
                .filter(move |_| part == function || !is_function(part));
            users.filter(|(_, is_call)| counts_calls || !is_call).map(|(user, _)| *user)
        });
        all.into_keys().filter(|it| is_function(*it) && *it != function).collect()
    }

    /// Of the constructors, each with the number of its types, those that build no other type.
    fn private(&self, owners: &BTreeMap<u32, usize>, entered: &Entered) -> BTreeSet<u32> {
        let constructors = BTreeSet::from_iter(owners.keys().copied());
        let users =
            BTreeMap::from_iter(constructors.iter().map(|it| (*it, self.users_of(*it, true))));
        let mut borrowed = BTreeMap::<u32, usize>::new();
        users.values().flatten().for_each(|user| *borrowed.entry(*user).or_default() += 1);
        let configures = BTreeSet::from_iter(
            entered.in_configure.iter().flat_map(|it| self.users_of(*it, false)),
        );
        let mut kept = constructors;
        kept.retain(|it| {
            borrowed.get(it).is_none_or(|count| *count <= MAX_BORROWED_CONSTRUCTORS)
                && !configures.contains(it)
                && !entered.in_configure.contains(it)
        });
        // Beside the list of types, another function may build a type of it that has no code of its own.
        let is_stranger = |user: &&u32| entered.at_start.contains(user) && !kept.contains(user);
        let calls = |it: u32| {
            self.users[it as usize]
                .iter()
                .filter(|(user, is_call)| *is_call && is_stranger(&user))
                .count()
        };
        let is_private = |it: &u32| {
            users[it].iter().filter(is_stranger).count() <= 1 && calls(*it) <= owners[it]
        };
        kept.iter().copied().filter(is_private).collect()
    }
}

impl Users {
    /// Gives nothing if the binary is too large, or its start was not seen.
    pub fn of(revision: &Revision, entered: &Entered) -> Option<Self> {
        let (graph, functions) = (Graph::of(revision)?, &revision.new.functions);
        let name = |index: u32| functions[index as usize].short_name();
        let main = *entered
            .at_start
            .iter()
            .find(|it| functions[**it as usize].name.as_deref() == Some("main.main"))?;
        let mut holders = HashMap::new();
        let roots = BTreeMap::from_iter(entered.by_type.iter().map(|(subject, own)| {
            let mut roots = own.clone();
            for function in own {
                let holders =
                    holders.entry(*function).or_insert_with(|| graph.users_of(*function, false));
                roots.extend(holders.iter().filter(|it| entered.at_start.contains(it)));
            }
            (subject, roots)
        }));
        let is_init = |index: &u32| functions[*index as usize].is_init;
        let constructors = roots
            .values()
            .flatten()
            .filter(|it| entered.at_start.contains(it) && **it != main && !is_init(it));
        let mut owners = BTreeMap::new();
        constructors.for_each(|it| *owners.entry(*it).or_default() += 1);
        let private = graph.private(&owners, entered);
        let of_types = graph.reached_from(private.iter().copied(), &BTreeSet::new());
        let at_start = entered
            .at_start
            .iter()
            .filter(|it| **it == main || is_init(it) || !of_types.contains_key(it));
        let shared = graph.reached_from(at_start.chain(&entered.in_configure).copied(), &private);
        let changed = Vec::from_iter(revision.changed.iter().map(|it| *it as u32));
        if let Some(cause) = changed.iter().find(|it| shared.contains_key(it)) {
            return Some(Self::All(name(*cause)));
        }
        // What all types share has not changed, so it is no way from one type's code to another's.
        let causes = Graph::spread(changed, |part| {
            graph.users[part as usize]
                .iter()
                .map(|(user, _)| *user)
                .filter(|it| !shared.contains_key(it))
        });
        let (mut changed, mut unchanged) = (BTreeMap::new(), BTreeSet::new());
        for (subject, roots) in roots {
            match roots.iter().filter_map(|root| causes.get(root)).min() {
                Some(cause) => _ = changed.insert(subject.clone(), name(*cause)),
                // Its constructor may pass for that of another type.
                None if roots.is_disjoint(&private) => {}
                None => _ = unchanged.insert(subject.clone()),
            }
        }
        Some(Self::Some { changed, unchanged })
    }
}
