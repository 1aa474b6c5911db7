//! Lessons and quizzes. A lesson is a SQL file whose comments are its prose; all that it shows is computed when it
//! is given. `docs/course.md` describes the format.

mod course;
mod directive;
mod exhibit;
mod giving;
mod lesson;
mod quiz;

pub use course::{Source, built_in, contents, find, no_such_lesson};
pub use exhibit::Setting;
pub use giving::Solutions;
pub use lesson::Lesson;
pub use quiz::{Question, Round, sheet};
