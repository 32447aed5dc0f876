//! A `data` block of a plugin's type.

use std::rc::Rc;

use async_trait::async_trait;

use super::block::PluginBlock;
use super::installed::CAPABILITIES;
use super::rpc::Method;
use super::rpc::messages::{DataReply, ReadData};
use super::values::tree;
use crate::diagnostic::Outcome;
use crate::object::digest;
use crate::plan::{Action, Change};
use crate::provider::{Context, DataSource};
use crate::value::Value;

pub struct PluginData {
    block: PluginBlock,
    answer: Option<Value>,
}

/// Passes from the plan to the apply.
struct Answered {
    config: Value,
    answer: Value,
}

impl PluginData {
    pub fn new(block: PluginBlock) -> Self {
        Self { block, answer: None }
    }

    /// `None` if it has to wait.
    async fn ask(&self, context: &Context) -> Outcome<Option<Value>> {
        let Some(calls) = self.block.connect_to_read(context).await? else { return Ok(None) };
        let block = self.block.request();
        let request = ReadData {
            type_name: block.type_name,
            config: block.config,
            capabilities: CAPABILITIES,
        };
        let reply: DataReply = calls.ask(Method::ReadDataSource, &request).await?;
        calls.report(reply.problems)?;
        match calls.decode(&reply.state)? {
            it if it.is_null() || it.contains_unknown() => calls.fail("gave no answer".to_owned()),
            answer => Ok(Some(self.block.marked(&answer))),
        }
    }
}

#[async_trait(?Send)]
impl DataSource for PluginData {
    fn value(&self) -> Value {
        self.block.value(self.answer.as_ref())
    }

    fn draft(&self) -> Change {
        Change::read(digest(&self.block.config.to_json()))
    }

    async fn plan(&mut self, context: &Context) -> Outcome<Change> {
        self.answer = self.ask(context).await?;
        let Some(answer) = self.answer.clone() else { return Ok(self.draft()) };
        let answered = Rc::new(Answered { config: self.block.config.clone(), answer });
        Ok(Change { action: Action::Keep, private: Some(answered), ..self.draft() })
    }

    async fn read(&mut self, context: &Context, planned: Option<&Change>) -> Outcome {
        let answered = planned.and_then(Change::private::<Answered>);
        self.answer = match answered.filter(|it| tree::is_same(&it.config, &self.block.config)) {
            Some(answered) => Some(answered.answer.clone()),
            None => Some(self.ask(context).await?.ok_or_else(|| self.block.still_unknown())?),
        };
        Ok(())
    }
}
