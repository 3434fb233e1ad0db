//! Which types use the functions that have changed.
//!
//! A type's roots are the functions that a call to it enters, and its constructors: those that put
//! one of these into a schema or an interface at the start. It uses all that its roots lead to.
//! All types use what the start and the configuration lead to by any other way than a constructor.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::graph::Graph;
use super::revision::Revision;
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

/// Of the constructors, each with the number of its types, those that build no other type.
fn private(graph: &Graph, owners: &BTreeMap<u32, usize>, entered: &Entered) -> BTreeSet<u32> {
    let users = BTreeMap::from_iter(owners.keys().map(|it| (*it, graph.users_of(*it, true))));
    let mut borrowed = BTreeMap::<u32, usize>::new();
    users.values().flatten().for_each(|user| *borrowed.entry(*user).or_default() += 1);
    let configuring = entered.in_configure.iter().flat_map(|it| graph.users_of(*it, false));
    let configuring = BTreeSet::from_iter(configuring.chain(entered.in_configure.iter().copied()));
    let mut kept = BTreeSet::from_iter(owners.keys().copied());
    kept.retain(|it| {
        borrowed.get(it).is_none_or(|count| *count <= MAX_BORROWED_CONSTRUCTORS)
            && !configuring.contains(it)
    });
    // Beside the list of types, a function may build of it a type that has no code of its own.
    let is_stranger =
        |user: &u32| entered.at_start.contains(&graph.host_of(*user)) && !kept.contains(user);
    let is_private = |it: &u32| {
        users[it].iter().copied().filter(is_stranger).count() <= 1
            && graph.callers_of(*it).filter(is_stranger).count() <= owners[it]
    };
    kept.iter().copied().filter(is_private).collect()
}

/// A changed constructor may build a second type too, whose read it takes from elsewhere.
struct Doubts {
    /// The functions into which such a one is inlined, each with a changed function.
    hosts: BTreeMap<u32, u32>,
    /// All that such a one leads to, each with a changed function.
    below: HashMap<u32, u32>,
}

impl Doubts {
    fn of(
        graph: &Graph,
        private: &BTreeSet<u32>,
        shared: &HashMap<u32, u32>,
        causes: &HashMap<u32, u32>,
    ) -> Self {
        let changed = || private.iter().copied().filter(|it| causes.contains_key(it));
        let mut below = graph.reached_from(changed(), &shared.keys().copied().collect());
        below.values_mut().for_each(|constructor| *constructor = causes[constructor]);
        Self { hosts: changed().map(|it| (graph.host_of(it), causes[&it])).collect(), below }
    }

    fn cause_for(&self, roots: &BTreeSet<u32>, private: &BTreeSet<u32>) -> Option<u32> {
        let beside = roots.iter().find_map(|root| self.hosts.get(root));
        // All must be below it: types that merely share a helper have a constructor of their own too.
        let own = roots.intersection(private).map(|constructor| self.below.get(constructor));
        beside.or_else(|| own.min().flatten()).copied()
    }
}

impl Users {
    /// Gives nothing if the binary is too large, or its start was not seen.
    pub fn of(revision: &Revision, entered: &Entered) -> Option<Self> {
        let graph = Graph::of(&revision.new)?;
        let function = |index: u32| &revision.new.functions[graph.host_of(index) as usize];
        let main = *entered
            .at_start
            .iter()
            .find(|it| function(**it).name.as_deref() == Some("main.main"))?;
        let is_at_start = |it: &u32| entered.at_start.contains(&graph.host_of(*it));
        let is_first =
            |it: &u32| graph.host_of(*it) == *it && (*it == main || function(*it).is_init);
        let (mut holders, mut owners) = (HashMap::new(), BTreeMap::new());
        let roots = BTreeMap::from_iter(entered.by_type.iter().map(|(subject, own)| {
            let mut roots = own.clone();
            for function in own {
                let holders =
                    holders.entry(*function).or_insert_with(|| graph.users_of(*function, false));
                roots.extend(
                    holders
                        .iter()
                        .copied()
                        .filter(is_at_start)
                        .flat_map(|it| [it, graph.host_of(it)]),
                );
            }
            roots.iter().for_each(|root| *owners.entry(*root).or_default() += 1);
            (subject, roots)
        }));
        let mut constructors = owners.clone();
        constructors.retain(|it, _| is_at_start(it) && !is_first(it));
        let private = private(&graph, &constructors, entered);
        let of_types = graph.reached_from(private.iter().copied(), &BTreeSet::new());
        let at_start =
            entered.at_start.iter().filter(|it| is_first(it) || !of_types.contains_key(it));
        let shared = graph.reached_from(at_start.chain(&entered.in_configure).copied(), &private);
        let changed = Vec::from_iter(revision.changed.iter().map(|it| *it as u32));
        if let Some(cause) = changed.iter().find(|it| shared.contains_key(it)) {
            return Some(Self::All(function(*cause).short_name()));
        }
        // What all types share has not changed, so it is no way from one type's code to another's.
        let causes = graph.leading_to(changed, &shared);
        let doubts = Doubts::of(&graph, &private, &shared, &causes);
        let (mut changed, mut unchanged) = (BTreeMap::new(), BTreeSet::new());
        for (subject, roots) in roots {
            let cause = roots.iter().filter_map(|root| causes.get(root).copied()).min();
            match cause.or_else(|| doubts.cause_for(&roots, &private)) {
                Some(cause) => _ = changed.insert(subject.clone(), function(cause).short_name()),
                // With only code that others have too, its constructor may pass for another type's.
                None if roots.iter().all(|it| owners[it] > 1 && !private.contains(it)) => {}
                None => _ = unchanged.insert(subject.clone()),
            }
        }
        Some(Self::Some { changed, unchanged })
    }
}
