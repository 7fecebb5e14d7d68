//! Summing out the finite variables of one connected part of a model, by variable elimination.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use gibbous_expr::{Graph, Id, Value};
use smallvec::SmallVec;

use super::scope::LARGEST_TABLE;
use super::table::{IMPOSSIBLE, Source, Table, Tabulator, Variable, advance, is_impossible};

/// A component with more variables than this is halved again and again, not walked from its end,
/// which gives its program long columns and few of them.
const LONGEST_WALKED: usize = 200;
/// Halving joins three variables at a time, which is worth it up to this many joint values.
const LARGEST_HALVING: usize = 64;

type Scope = SmallVec<[u32; 4]>;

pub(super) struct Component {
    pub(super) variables: Vec<Variable>,
    /// `None` once it has been multiplied into another.
    tables: Vec<Option<Table>>,
    /// For each variable, the tables that have held it.
    tables_of: Vec<SmallVec<[u32; 4]>>,
}

/// A variable's log weights given those that are eliminated after it.
pub(super) struct Elimination {
    pub(super) variable: u32,
    pub(super) given: Scope,
    /// The variable varies fastest, then the given ones in order.
    pub(super) entries: Vec<Value>,
}

pub(super) enum Failure {
    /// This factor can hold for no values.
    Impossible(u32),
    /// Too many joint values meet at this variable.
    TooWide(Id),
}

impl Component {
    /// `sources` are sorted by the length of their scope, then by scope, then by themselves.
    pub(super) fn new(
        tabulator: &mut Tabulator,
        variables: Vec<Variable>,
        sources: &[(Scope, Source)],
        origin: u32,
    ) -> Result<Self, Failure> {
        let mut component = Component {
            tables_of: vec![SmallVec::new(); variables.len()],
            variables,
            tables: Vec::new(),
        };
        for alike in sources.chunk_by(|a, b| a.0 == b.0) {
            let own: SmallVec<[Source; 8]> = alike.iter().map(|&(_, source)| source).collect();
            let origin = own
                .iter()
                .rev()
                .find_map(|source| {
                    if let Source::Factor(index) = source {
                        Some(*index)
                    } else {
                        None
                    }
                })
                .unwrap_or(origin);
            let table = tabulator.table(&component.variables, &alike[0].0, &own, origin);
            let number = component.add(table);
            component.prune(number)?;
        }
        // What the data leave one value for links nothing, so chains fall apart at each sighting.
        for table in component.tables.iter_mut().flatten() {
            table
                .scope
                .retain(|&mut position| component.variables[position as usize].values.len() > 1);
        }
        Ok(component)
    }

    fn add(&mut self, table: Table) -> u32 {
        let number = self.tables.len() as u32;
        table
            .scope
            .iter()
            .for_each(|&position| self.tables_of[position as usize].push(number));
        self.tables.push(Some(table));
        number
    }

    /// Drops the values that a table rules out, and then those that others rule out in turn.
    fn prune(&mut self, first: u32) -> Result<(), Failure> {
        let mut pending: SmallVec<[u32; 8]> = SmallVec::from_elem(first, 1);
        while let Some(number) = pending.pop() {
            let Some(table) = self.tables[number as usize]
                .as_ref()
                .filter(|table| table.entries.iter().any(|&entry| is_impossible(entry)))
            else {
                continue;
            };
            let (scope, origin) = (table.scope.clone(), table.origin);
            for (position, kept) in scope
                .into_iter()
                .zip(table.support(&self.variables))
                .filter(|(_, kept)| kept.contains(&false))
            {
                if !kept.contains(&true) {
                    return Err(Failure::Impossible(origin));
                }
                for &other in &self.tables_of[position as usize] {
                    self.tables[other as usize]
                        .iter_mut()
                        .for_each(|table| table.restrict(&self.variables, position, &kept));
                    pending.extend((other != number).then_some(other));
                }
                let mut keeps = kept.into_iter();
                self.variables[position as usize]
                    .values
                    .retain(|_| keeps.next() == Some(true));
            }
        }
        Ok(())
    }

    fn size(&self, position: u32) -> usize {
        self.variables[position as usize].values.len()
    }

    /// The variables that share a table with one; `None` if they have too many joint values.
    fn neighbours(&mut self, position: u32) -> Option<(Scope, usize)> {
        let tables = &self.tables;
        self.tables_of[position as usize].retain(|&mut number| tables[number as usize].is_some());
        let (mut around, mut size) = (Scope::new(), self.size(position));
        for &other in self.tables_of[position as usize]
            .iter()
            .flat_map(|&number| &tables[number as usize])
            .flat_map(|table| &table.scope)
        {
            if other != position && !around.contains(&other) {
                around.push(other);
                size *= self.size(other);
                if size as f64 > LARGEST_TABLE {
                    return None;
                }
            }
        }
        around.sort_unstable();
        Some((around, size))
    }

    /// Sums every variable out, the cheapest first. Returns the steps, and leaves tables of no scope.
    pub(super) fn eliminate(&mut self, graph: &mut Graph) -> Result<Vec<Elimination>, Failure> {
        let open: Vec<u32> = (0..self.variables.len() as u32)
            .filter(|&position| self.size(position) > 1)
            .collect();
        let halves = open.len() > LONGEST_WALKED;
        let (mut rounds, mut is_done) = (
            vec![0; self.variables.len()],
            vec![false; self.variables.len()],
        );
        // Later variables go first, so that animals last seen together share the rest of their sums.
        let priority = |size: usize, round: u32, position: u32| {
            (
                Reverse(if halves && size <= LARGEST_HALVING {
                    (0, round)
                } else {
                    (size, 0)
                }),
                position,
            )
        };
        let mut queue: BinaryHeap<_> = open
            .iter()
            .map(|&position| priority(0, 0, position))
            .collect();
        let mut steps = Vec::new();
        while let Some(top @ (Reverse(_), position)) = queue.pop() {
            if is_done[position as usize] {
                continue;
            }
            let found = self.neighbours(position);
            let present = priority(
                found.as_ref().map_or(usize::MAX, |found| found.1),
                rounds[position as usize],
                position,
            );
            if present < top {
                queue.push(present);
                continue;
            }
            let (given, _) = found.ok_or_else(|| Failure::TooWide(self.busiest(&is_done)))?;
            is_done[position as usize] = true;
            for &other in &given {
                rounds[other as usize] = rounds[other as usize].max(rounds[position as usize] + 1);
                // A variable in very many tables is left for last, not looked at after each of them.
                let is_hub = self.tables_of[other as usize].len() > 64;
                queue.extend((!is_hub).then(|| priority(0, 0, other)));
            }
            steps.push(self.sum_out(graph, position, given));
        }
        Ok(steps)
    }

    fn busiest(&self, is_done: &[bool]) -> Id {
        let open = (0..self.variables.len())
            .filter(|&position| !is_done[position] && self.size(position as u32) > 1);
        self.variables[open
            .max_by_key(|&position| self.tables_of[position].len())
            .unwrap_or(0)]
        .node
    }

    fn sum_out(&mut self, graph: &mut Graph, position: u32, given: Scope) -> Elimination {
        let numbers = std::mem::take(&mut self.tables_of[position as usize]);
        let tables: SmallVec<[Table; 4]> = numbers
            .iter()
            .filter_map(|&number| self.tables[number as usize].take())
            .collect();
        let order: Scope = [position]
            .into_iter()
            .chain(given.iter().copied())
            .collect();
        let (mut digits, mut entries) = (
            SmallVec::<[usize; 4]>::from_elem(0, order.len()),
            Vec::new(),
        );
        for _ in 0..order.iter().map(|&other| self.size(other)).product() {
            let digit_of = |variable: u32| {
                order
                    .iter()
                    .position(|&other| other == variable)
                    .map_or(0, |k| digits[k])
            };
            let entry_of = |table: &Table| {
                table.entries[table
                    .scope
                    .iter()
                    .rfold(0, |at, &other| at * self.size(other) + digit_of(other))]
            };
            let parts: SmallVec<[Value; 4]> = tables.iter().map(entry_of).collect();
            entries.push(match parts[..] {
                _ if parts.iter().any(|&part| is_impossible(part)) => IMPOSSIBLE,
                [only] => only,
                _ => graph.sum_merging(parts, 0),
            });
            advance(&mut digits, order.iter().map(|&other| self.size(other)));
        }
        let sums = entries
            .chunks(self.size(position))
            .map(|alternatives| graph.ln_sum_exp(alternatives))
            .collect();
        self.add(Table {
            scope: given.clone(),
            entries: sums,
            origin: tables[0].origin,
        });
        Elimination {
            variable: position,
            given,
            entries,
        }
    }

    /// After elimination, the terms of the log marginal density, each with a factor that it came from.
    pub(super) fn totals(&self) -> impl Iterator<Item = (u32, Value)> + '_ {
        self.tables
            .iter()
            .flatten()
            .map(|table| (table.origin, table.entries[0]))
    }
}
