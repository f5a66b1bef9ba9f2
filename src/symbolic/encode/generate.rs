//! Apalache's `Gen`.

use super::{Encoder, Env};
use crate::eval::{Error, Result};
use crate::ir::ExprId;
use crate::symbolic::arena::CellId;

impl Encoder<'_> {
    pub(super) fn generate(&mut self, _site: ExprId, _size: ExprId, _env: Env) -> Result<CellId> {
        Err(Error::unsupported("`Gen`"))
    }
}
