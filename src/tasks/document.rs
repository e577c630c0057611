//! The contents of `tasks.json`. The JSON is kept beside its typed view, so unknown keys and their order survive.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, anyhow, bail, ensure};
use serde::{Deserialize, Serializer, ser::SerializeMap};
use serde_json::{Map, Value, value::RawValue};

use super::task::Task;
use crate::{fault::Kind, files::parse_json};

pub struct Document {
    /// The top level, with its `tasks` moved to `entries`.
    frame: Map<String, Value>,
    entries: Vec<Entry>,
    tasks: Vec<Task>,
    /// By the id in lower case, since some file systems would give `A` and `a` one result file.
    positions: HashMap<String, usize>,
    changed: bool,
}

struct Entry {
    json: Value,
    /// As last written. A long queue is saved twice for each task, and all but that one entry are the same.
    text: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a `tasks` list")]
struct Wrapped {
    tasks: Vec<Task>,
}

impl Document {
    pub fn empty() -> Self {
        let frame = Map::from_iter([("tasks".into(), Value::Null)]);
        Self { frame, entries: Vec::new(), tasks: Vec::new(), positions: HashMap::new(), changed: false }
    }

    /// `bytes` are the contents of the file at `path`.
    pub fn read_file(path: &Path, bytes: &[u8]) -> anyhow::Result<Self> {
        let broken = |cause| anyhow!("{} is not a valid queue and was left as it is: {cause}.", path.display());
        Self::read(bytes).map_err(broken)
    }

    fn read(bytes: &[u8]) -> anyhow::Result<Self> {
        let mut document = Self::empty();
        let (list, tasks) = match parse_json(bytes)? {
            Value::Object(mut frame) => {
                let list = frame.get_mut("tasks").map(Value::take).unwrap_or_default();
                document.frame = frame;
                (list, parse_json::<Wrapped>(bytes)?.tasks)
            }
            list => (list, parse_json(bytes)?),
        };
        document.entries = Vec::deserialize(list)?.into_iter().map(|json| Entry { json, text: None }).collect();
        for task in tasks {
            document.admit(task)?;
        }
        document.check_dependencies()?;
        Ok(document)
    }

    fn admit(&mut self, task: Task) -> anyhow::Result<()> {
        task.check()?;
        let taken = self.positions.insert(task.id.to_lowercase(), self.tasks.len());
        ensure!(taken.is_none(), "Duplicate task id `{}`. Give each task its own id", task.id);
        self.tasks.push(task);
        Ok(())
    }

    /// Peels off tasks whose dependencies are all peeled; whatever remains holds a cycle.
    fn check_dependencies(&self) -> anyhow::Result<()> {
        let mut dependents = vec![Vec::new(); self.tasks.len()];
        for (position, task) in self.tasks.iter().enumerate() {
            for id in task.dependencies() {
                let unknown = || anyhow!("Task `{}` has the unknown dependency `{id}`. Add that task first", task.id);
                dependents[self.position(id).map_err(|_| unknown())?].push(position);
            }
        }
        let mut waiting: Vec<_> = self.tasks.iter().map(|task| task.dependencies().len()).collect();
        let mut free: Vec<_> = (0..waiting.len()).filter(|position| waiting[*position] == 0).collect();
        while let Some(position) = free.pop() {
            for &dependent in &dependents[position] {
                waiting[dependent] -= 1;
                free.extend((waiting[dependent] == 0).then_some(dependent));
            }
        }
        let mut next = waiting.iter().position(|count| *count > 0);
        let mut trail = Vec::new();
        while let Some(position) = next {
            if let Some(start) = trail.iter().position(|seen| *seen == position) {
                let ids: Vec<_> =
                    trail[start..].iter().chain([&position]).map(|at| self.tasks[*at].id.as_str()).collect();
                bail!("The dependencies form a cycle: {}. Remove one of them", ids.join(" -> "));
            }
            trail.push(position);
            let dependencies = self.tasks[position].dependencies().iter();
            next = dependencies.filter_map(|id| self.position(id).ok()).find(|at| waiting[*at] > 0);
        }
        Ok(())
    }

    fn position(&self, id: &str) -> anyhow::Result<usize> {
        let found = self.positions.get(&id.to_lowercase()).copied().filter(|at| self.tasks[*at].id == id);
        Ok(found.ok_or_else(|| {
            Kind::NotFound.because(format!("There is no task `{id}`. `aiti task list` shows the ids."))
        })?)
    }

    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    pub fn task(&self, id: &str) -> anyhow::Result<&Task> {
        Ok(&self.tasks[self.position(id)?])
    }

    /// The task as it is stored, unknown keys included.
    pub fn entry(&self, id: &str) -> anyhow::Result<&Value> {
        Ok(&self.entries[self.position(id)?].json)
    }

    pub fn push(&mut self, entry: Value) -> anyhow::Result<()> {
        self.admit(Task::deserialize(&entry)?)?;
        self.entries.push(Entry { json: entry, text: None });
        self.changed = true;
        self.check_dependencies()
    }

    /// Adds the tasks of `other` whose ids are not here.
    pub fn append_unknown_tasks(&mut self, other: Self) -> anyhow::Result<()> {
        for (task, entry) in other.tasks.into_iter().zip(other.entries) {
            if !self.positions.contains_key(&task.id.to_lowercase()) {
                self.admit(task)?;
                self.entries.push(entry);
                self.changed = true;
            }
        }
        self.check_dependencies()
    }

    /// Sets the given fields of a task; null removes one.
    pub fn update(&mut self, id: &str, fields: Value) -> anyhow::Result<&Task> {
        let position = self.position(id)?;
        let Entry { json: entry, text } = &mut self.entries[position];
        *text = None;
        let stored = entry.as_object_mut().context("A task must be an object")?;
        for (key, value) in fields.as_object().into_iter().flatten() {
            match value {
                Value::Null => stored.shift_remove(key),
                value => stored.insert(key.clone(), value.clone()),
            };
        }
        self.tasks[position] = Task::deserialize(&*entry)?;
        self.changed = true;
        Ok(&self.tasks[position])
    }

    /// The bytes to save, if anything changed since the last call.
    pub fn take_changes(&mut self) -> serde_json::Result<Option<Vec<u8>>> {
        if !std::mem::take(&mut self.changed) {
            return Ok(None);
        }
        for Entry { json, text } in self.entries.iter_mut().filter(|entry| entry.text.is_none()) {
            // JSON has line breaks only between its tokens, so a value can be indented as plain text.
            *text = Some(RawValue::from_string(format!("{json:#}").replace('\n', "\n    "))?);
        }
        let tasks: Vec<_> = self.entries.iter().map(|entry| &entry.text).collect();
        let mut printer = serde_json::Serializer::pretty(Vec::new());
        let mut top = printer.serialize_map(None)?;
        for (key, value) in &self.frame {
            if key == "tasks" { top.serialize_entry(key, &tasks)? } else { top.serialize_entry(key, value)? }
        }
        top.end()?;
        let mut saved = printer.into_inner();
        saved.push(b'\n');
        Ok(Some(saved))
    }
}
