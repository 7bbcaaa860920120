//! The new string table. A name that several records share, as a comdat and its leader do, is in it once.

use foldhash::HashMap;

#[derive(Default)]
pub(super) struct StringTable {
    pub text: Vec<u8>,
    /// Compilers lay names out in the order of their records, so a few long runs say where most have gone. They ascend.
    runs: Vec<Run>,
    /// The new offset of any other, by its old offset and its size.
    others: HashMap<(u64, usize), u64>,
}

struct Run {
    old_start: u64,
    old_end: u64,
    new_start: u64,
}

impl StringTable {
    /// Returns the new offset of `name`, which was at `start`.
    pub fn add(&mut self, start: u64, name: &[u8]) -> u64 {
        let (end, new_start) = (start + name.len() as u64, self.text.len() as u64);
        match self.runs.last_mut() {
            Some(last) if start < last.old_end => return self.add_earlier(start, name),
            Some(last) if start == last.old_end && last.new_start + (start - last.old_start) == new_start => {
                last.old_end = end
            }
            _ => self.runs.push(Run { old_start: start, old_end: end, new_start }),
        }
        self.text.extend(name);
        new_start
    }

    fn add_earlier(&mut self, start: u64, name: &[u8]) -> u64 {
        let run = &self.runs[self.runs.partition_point(|run| run.old_end <= start)];
        if run.old_start <= start && start + name.len() as u64 <= run.old_end {
            return run.new_start + (start - run.old_start);
        }
        *self.others.entry((start, name.len())).or_insert_with(|| {
            self.text.extend(name);
            (self.text.len() - name.len()) as u64
        })
    }
}

#[cfg(test)]
mod tests {
    use super::StringTable;

    #[test]
    fn each_name_is_found_at_its_offset_and_is_added_once() {
        let (old, mut random) = ((0..=255).collect::<Vec<u8>>(), fastrand::Rng::with_seed(1));
        for _ in 0..200 {
            let (mut table, mut next, mut added) = (StringTable::default(), 0, Vec::new());
            for _ in 0..30 {
                let start = [next, next, next + 2, random.usize(..=next)][random.usize(..4)];
                let name = &old[start..start + random.usize(1..6)];
                added.push((start as u64, name, table.add(start as u64, name)));
                next = next.max(start + name.len());
            }
            let text = table.text.clone();
            for (start, name, new) in added {
                assert!(
                    text[new as usize..].starts_with(name) && text[table.add(start, name) as usize..].starts_with(name)
                );
            }
            assert!(table.text == text);
        }
    }
}
