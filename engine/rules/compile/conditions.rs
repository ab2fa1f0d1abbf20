//! Reads `when` and `where`.

use super::Compiler;
use crate::{
    model::{
        Mistake, Place, names,
        yaml::{Entry, Node, Value},
    },
    rules::{
        check::{CHECKS, Check},
        condition::Test,
    },
};

impl Compiler<'_> {
    pub fn condition(&mut self, node: &Node) -> Result<Test, Mistake> {
        match &node.value {
            Value::Text(path) => self.has(path, &node.place, None, vec![Check::NotBlank]),
            _ => self.tests(node).map(all),
        }
    }

    /// One test for each item of a list, or for each key.
    fn tests(&mut self, node: &Node) -> Result<Vec<Test>, Mistake> {
        let tests: Result<Vec<Test>, Mistake> = match &node.value {
            Value::Map(entries) => entries.iter().map(|entry| self.entry(entry)).collect(),
            _ => node.items().iter().map(|item| self.condition(item)).collect(),
        };
        match tests? {
            tests if tests.is_empty() => Err(node
                .place
                .mistake("this condition is empty")
                .fix("write one such as {LDR/06: a}")),
            tests => Ok(tests),
        }
    }

    fn entry(&mut self, (key, node): &Entry) -> Result<Test, Mistake> {
        match key.to_lowercase().as_str() {
            "all" | "and" => self.tests(node).map(all),
            "any" | "or" => self.tests(node).map(Test::Any),
            "not" => Ok(not(self.condition(node)?)),
            "none" => Ok(not(Test::Any(self.tests(node)?))),
            _ => self.checks(key, &key.place, node),
        }
    }

    fn checks(&mut self, path: &str, place: &Place, node: &Node) -> Result<Test, Mistake> {
        let Value::Map(entries) = &node.value else {
            return self.has(path, place, None, Check::read_all(node, self.files)?);
        };
        let known: Vec<&str> = CHECKS.into_iter().chain(["exists", "not", "then"]).collect();
        let (steps, mut checks, mut tests) = (node.get("then"), Vec::new(), Vec::new());
        for (key, value) in entries.iter() {
            match names::find(key, &known) {
                None => return Err(Mistake::unknown("check", key, known).at(&key.place)),
                Some("then") => {}
                Some("exists") if value.read()? => checks.push(Check::NotBlank),
                Some("exists") => {
                    tests.push(not(self.has(path, place, steps, vec![Check::NotBlank])?))
                }
                Some("not") => tests.push(not(self.has(
                    path,
                    place,
                    steps,
                    Check::read_all(value, self.files)?,
                )?)),
                Some(name) => checks.push(Check::read(name, value, self.files)?),
            }
        }
        if !checks.is_empty() || tests.is_empty() {
            tests.push(self.has(path, place, steps, checks)?);
        }
        Ok(all(tests))
    }

    fn has(
        &mut self,
        path: &str,
        place: &Place,
        steps: Option<&Node>,
        mut checks: Vec<Check>,
    ) -> Result<Test, Mistake> {
        let path = self.path(path, place, None)?;
        if path.is_coded() {
            checks.iter_mut().for_each(Check::normalize_blanks);
        }
        Ok(Test::Has { path, steps: self.steps(steps)?, checks })
    }
}

fn all(mut tests: Vec<Test>) -> Test {
    if tests.len() == 1 { tests.remove(0) } else { Test::All(tests) }
}

fn not(test: Test) -> Test {
    Test::Not(Box::new(test))
}
