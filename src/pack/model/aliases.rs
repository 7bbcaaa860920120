//! Short numbers for the templates that one kind of place keeps naming.

use super::coder::Coder;
use super::predictor::{Predictor, Question};
use crate::base::error::Result;
use crate::pack::damaged;
use crate::pack::script::{TemplateId, unzigzag, zigzag};

/// Aliases are given in turn. What is common comes up early, and so gets a small one.
pub(super) struct Aliases {
    /// By template: its alias plus one.
    of_template: Vec<u32>,
    templates: Vec<TemplateId>,
    questions: [Question; 3],
}

impl Aliases {
    /// The questions are whether there is an alias, which, and if there is none, how far the template is.
    pub fn new(template_count: usize, questions: [Question; 3]) -> Self {
        Self { of_template: vec![0; template_count], templates: Vec::new(), questions }
    }

    /// Codes a template: by its alias, or else by its distance from `origin`.
    #[inline(always)]
    pub fn code<const N: usize>(
        &mut self,
        predictor: &mut Predictor<impl Coder>,
        contexts: [u32; N],
        origin: TemplateId,
        wanted: Option<TemplateId>,
    ) -> Result<TemplateId> {
        let [has_alias, which, how_far] = self.questions;
        let alias = wanted.map(|template| self.of_template[template as usize].checked_sub(1));
        let template = if predictor.flag(has_alias, contexts, alias.map(|alias| alias.is_some())) {
            let alias = predictor.number(which, contexts, alias.flatten().map(u64::from));
            usize::try_from(alias).ok().and_then(|alias| self.templates.get(alias)).copied()
        } else {
            let away = wanted.map(|template| zigzag(i64::from(template) - i64::from(origin)));
            let template = i64::from(origin).wrapping_add(unzigzag(predictor.number(how_far, [0, contexts[0]], away)));
            u32::try_from(template).ok().filter(|&template| (template as usize) < self.of_template.len())
        };
        template.ok_or_else(|| damaged("it names a template that does not exist"))
    }

    /// Gives a template the next alias, unless it has one.
    #[inline(always)]
    pub fn add(&mut self, template: TemplateId) {
        if self.of_template[template as usize] == 0 {
            self.templates.push(template);
            self.of_template[template as usize] = self.templates.len() as u32;
        }
    }
}
