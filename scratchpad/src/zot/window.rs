//! This zot window's way to the notes, which the commands, the tools and the panel share.

use std::hash::{BuildHasher, RandomState};

use extension_kit::Host;

use crate::report::{PromptSupport, Reader, Wording};
use crate::request::{Outcome, Request, Scope};
use crate::session::Session;
use crate::store::Actor;

pub struct Window {
    session: Session,
    pub prompt: PromptSupport,
}

impl Window {
    pub fn new() -> Self {
        // Process ids are used again, so the name is a random number.
        let actor = Actor::Window(RandomState::new().hash_one(()));
        Self { session: Session::new(actor), prompt: PromptSupport::default() }
    }

    pub fn run(&mut self, host: &Host, scope: &Scope, request: Request) -> Outcome {
        self.session.run(&host.state_dir(), scope, request)
    }

    pub fn wording<'a>(&self, reader: Reader, scope: &'a Scope) -> Wording<'a> {
        Wording { reader, scope, prompt: self.prompt }
    }
}
