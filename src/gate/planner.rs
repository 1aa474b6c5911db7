//! Plans a project's files for the gate.

use std::path::Path;

use anyhow::{Result, anyhow};

use super::examined::{Examined, Verdict};
use crate::planner::{Job, Workspace, contained};
use crate::project::{Input, Problem, Project, name_of};
use crate::report::{Report, Request};
use crate::rules::Rule;
use crate::snapshot::{Options, PlannedQuery, Sealer, Snapshot, Version};
use crate::source::Diagnostic;
use crate::storage::Data;

pub struct Planner<'a> {
    pub project: &'a Project,
    workspace: Workspace,
    sealer: Sealer,
    request: Request,
    pub(super) options: Options,
    version: Version,
}

/// One file's queries, which cannot leave the thread that planned them.
pub(super) struct Planned {
    pub problems: Vec<Problem>,
    pub queries: Vec<PlannedQuery>,
    pub snapshot: Snapshot,
}

impl<'a> Planner<'a> {
    /// With the problems met in reading the schema.
    pub fn new(project: &'a Project) -> Result<(Self, Vec<Diagnostic>)> {
        let (workspace, problems) = project.workspace(&Data::default())?;
        Ok((Self::with(project, workspace, Version::Second)?, problems))
    }

    /// Reads the project as it was read for format 1, so that like is compared with like.
    pub(super) fn of_first_version(project: &'a Project) -> Result<Self> {
        Self::with(project, project.workspace_for_first_format()?, Version::First)
    }

    fn with(project: &'a Project, workspace: Workspace, version: Version) -> Result<Self> {
        let settings = &project.settings;
        let [rule_set] = settings.rule_sets.as_slice() else {
            return Err(anyhow!("plans are compared under one engine; give each its own run and --snapshot-dir"));
        };
        let names = |rules: &[&Rule]| rules.iter().map(|rule| rule.name.to_owned()).collect();
        let options = Options {
            engine: name_of(&rule_set.engine),
            dialect: settings.dialect.as_ref().map(name_of),
            schema: !settings.schema.is_empty(),
            views: settings.views.is_some(),
            enable: names(&rule_set.enabled),
            disable: names(&rule_set.disabled),
            variables: settings.variables.clone(),
        };
        let request = Request { rule_set: rule_set.clone(), ..Request::default() };
        let sealer = Sealer::new(version, &workspace);
        Ok(Self { project, workspace, sealer, request, options, version })
    }

    pub(super) fn plan(&self, source: &Path) -> Planned {
        let mut problems = Vec::new();
        let mut jobs = Vec::new();
        let mut reports = Vec::new();
        for job in self.project.jobs(&Input::File(source.to_owned()), &self.workspace) {
            match job.and_then(|job| Ok((self.report(&job)?, job))) {
                Ok((report, job)) => {
                    jobs.push(job);
                    reports.push(report);
                }
                Err(problem) => problems.push(problem),
            }
        }
        let digests = self.sealer.digests(jobs.iter());
        let planned = |((job, report), digest)| PlannedQuery { digest, job, report };
        let queries: Vec<PlannedQuery> = jobs.into_iter().zip(reports).zip(digests).map(planned).collect();
        let snapshot = Snapshot::new(self.version, self.options.clone(), &queries);
        Planned { problems, queries, snapshot }
    }

    fn report(&self, job: &Job) -> Result<Report, Diagnostic> {
        contained(|| Report::new(job, &self.request, &Data::default())).unwrap_or_else(|bug| Err(job.error(bug)))
    }
}

impl Planned {
    pub fn has_error(&self) -> bool {
        self.problems.iter().any(Problem::is_error)
    }

    pub fn judged(self, source: &Path, verdict: Verdict) -> Examined {
        let Planned { problems, snapshot, .. } = self;
        Examined { source: source.to_owned(), problems, snapshot, verdict, moved_from: None, has_old_format: false }
    }

    pub fn without_earlier_plans(self, source: &Path) -> Examined {
        let verdict = if self.queries.is_empty() { Verdict::Nothing } else { Verdict::New };
        self.judged(source, verdict)
    }
}
