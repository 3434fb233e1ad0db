//! What leads to what, among the functions and objects of a binary.

use std::collections::{BTreeSet, HashMap, VecDeque};

use super::layout::Layout;
use super::parts::{Content, Link, Part};
use super::revision::MAX_PARTS;

/// The functions come first, under their own indexes. What one has inlined from another file is
/// next, as a function that it calls: that is how a small constructor ends up in the list of types.
pub(super) struct Graph {
    /// For each function, and for each piece that is inlined, the function that it is in.
    hosts: Vec<u32>,
    links: Vec<Vec<u32>>,
    /// Each with whether it only calls.
    users: Vec<Vec<(u32, bool)>>,
}

/// All that the starts lead to, each with one of those that does.
fn spread<I: Iterator<Item = u32>>(
    starts: impl IntoIterator<Item = u32>,
    next: impl Fn(u32) -> I,
) -> HashMap<u32, u32> {
    let mut queue = VecDeque::from_iter(starts);
    let mut origins = HashMap::from_iter(queue.iter().map(|it| (*it, *it)));
    while let Some(part) = queue.pop_front() {
        let origin = origins[&part];
        for other in next(part) {
            origins.entry(other).or_insert_with(|| {
                queue.push_back(other);
                origin
            });
        }
    }
    origins
}

impl Graph {
    pub fn of(layout: &Layout) -> Option<Self> {
        let functions = || (0..).zip(&layout.functions);
        let pieces = functions()
            .flat_map(|(host, it)| it.inlined.iter().map(move |(_, file)| (host, *file)));
        let pieces = Vec::from_iter(BTreeSet::from_iter(pieces));
        let hosts = Vec::from_iter(
            functions().map(|(index, _)| index).chain(pieces.iter().map(|(host, _)| *host)),
        );
        let mut graph = Self {
            links: vec![Vec::new(); hosts.len()],
            users: vec![Vec::new(); hosts.len()],
            hosts,
        };
        (layout.functions.len() as u32..)
            .zip(&pieces)
            .for_each(|(piece, (host, _))| graph.join(*host, piece, true));
        let open = functions().filter(|(_, it)| it.name.is_some());
        let mut pending =
            Vec::from_iter(open.map(|(index, _)| (index, Part::Function(index as usize))));
        let mut objects = HashMap::new();
        while let Some((number, part)) = pending.pop() {
            (graph.links.len() < MAX_PARTS).then_some(())?;
            for Link { to, is_call, at } in Content::of(layout, part).links {
                let file = layout.functions.get(number as usize).and_then(|it| it.inlined_at(at));
                let piece = file.and_then(|file| pieces.binary_search(&(number, file)).ok());
                let target = match to {
                    Part::Function(index) => index as u32,
                    object => *objects.entry(object).or_insert_with(|| {
                        pending.push((graph.links.len() as u32, object));
                        graph.links.push(Vec::new());
                        graph.users.push(Vec::new());
                        graph.links.len() as u32 - 1
                    }),
                };
                graph.join(
                    piece.map_or(number, |it| (layout.functions.len() + it) as u32),
                    target,
                    is_call,
                );
            }
        }
        Some(graph)
    }

    fn join(&mut self, user: u32, used: u32, is_call: bool) {
        self.links[user as usize].push(used);
        self.users[used as usize].push((user, is_call));
    }

    pub fn host_of(&self, function: u32) -> u32 {
        self.hosts[function as usize]
    }

    /// Once for each call.
    pub fn callers_of(&self, function: u32) -> impl Iterator<Item = u32> {
        self.users[function as usize].iter().filter(|(_, is_call)| *is_call).map(|(user, _)| *user)
    }

    pub fn reached_from(
        &self,
        starts: impl IntoIterator<Item = u32>,
        stops: &BTreeSet<u32>,
    ) -> HashMap<u32, u32> {
        spread(starts, |part| {
            self.links[part as usize].iter().copied().filter(|it| !stops.contains(it))
        })
    }

    /// All that leads to the ends by way of none of the stops, each with one of the ends.
    pub fn leading_to(&self, ends: Vec<u32>, stops: &HashMap<u32, u32>) -> HashMap<u32, u32> {
        spread(ends, |part| {
            self.users[part as usize]
                .iter()
                .map(|(user, _)| *user)
                .filter(|it| !stops.contains_key(it))
        })
    }

    /// The nearest functions that point to it, by way of any objects.
    pub fn users_of(&self, function: u32, counts_calls: bool) -> BTreeSet<u32> {
        let is_function = |part: u32| (part as usize) < self.hosts.len();
        let all = spread([function], |part| {
            let users = self.users[part as usize]
                .iter()
                .filter(move |_| part == function || !is_function(part));
            users.filter(|(_, is_call)| counts_calls || !is_call).map(|(user, _)| *user)
        });
        all.into_keys().filter(|it| is_function(*it) && *it != function).collect()
    }
}
