use super::args::GateArgs;
use super::console::{Console, Problem};
pub fn snapshot(_: &GateArgs, _: bool, _: &mut Console) -> Result<(), Problem> { todo!() }
pub fn check(_: &GateArgs, _: bool, _: &mut Console) -> Result<(), Problem> { todo!() }
