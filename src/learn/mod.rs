use crate::render::*;
pub struct Lesson { pub source: &'static str }
pub fn find(_: &str) -> anyhow::Result<Lesson> { todo!() }
pub fn contents() -> Vec<Block> { todo!() }
impl Lesson { pub fn title(&self) -> &str { "" } pub fn blocks(&self, _: &View) -> anyhow::Result<Vec<Block>> { todo!() } }
