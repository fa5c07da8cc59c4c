//! The `flexure` command: a thin front on the library.

mod arguments;
mod memory;
mod pattern;
mod signals;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use arguments::{Arguments, Command, Output};
use clap::{CommandFactory, Parser};
use flexure::scene::{Design, Generator, Sheet};
use flexure::{EXAMPLES, Error, Example, Outputs, Results, Scene};
use indicatif::{ProgressBar, ProgressStyle};
pub use memory::Memory;
use pattern::Pattern;
use serde_json::json;

/// A run that is over sooner than this shows no progress bar.
const QUIET_FOR: Duration = Duration::from_millis(500);
/// Where there is no terminal for that bar, a line goes to the log this often.
const LOG_EVERY: Duration = Duration::from_secs(10);

/// Runs a command line, whose first word is the program's name, and gives the exit status.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    let Arguments { command, json, threads } = Arguments::parse_from(words);
    memory::limit();
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = threads.map_or(cores, |limit| limit.get().min(cores));
    // If no thread can be started, the work runs on this one.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global();

    let outcome = match command {
        Command::Run { scene, output } => {
            produce(&output, json, |outputs| run(|| load(&scene), &output, outputs))
        }
        Command::Fold { pattern, amount, size, tolerance, steps, state, no_contact, output } => {
            let generator = Generator::named(&pattern.to_string_lossy()).filter(|_| !pattern.is_file());
            let mut scene = Scene::folding(
                Sheet { size, tolerance, ..generator.map_or(pattern.into(), Sheet::from) },
                amount,
            );
            scene.fold.iter_mut().for_each(|fold| (fold.steps, fold.state) = (steps, state));
            scene.contact = no_contact.then_some(false);
            produce(&output, json, |outputs| run(|| Ok(scene), &output, outputs))
        }
        Command::Pattern(Pattern { generator, output }) => {
            produce(&output, json, |_| flexure::pattern(generator))
        }
        Command::Design { kind, surface, rows, columns, depth, flat_foldable, size, output } => {
            let design = Design { rows, columns, depth, flat_foldable, ..Design::new(kind, surface) };
            produce(&output, json, |_| flexure::design(design, size))
        }
        Command::Skeleton { mesh, detail, output } => {
            produce(&output, json, |_| flexure::skeleton(&mesh, detail))
        }
        Command::Info { file, states: true, output, .. } => {
            produce(&output, json, |_| flexure::states(&file))
        }
        Command::Info { file, motions: true, output, .. } => {
            produce(&output, json, |_| flexure::motions(&file))
        }
        Command::Info { file, output, .. } => produce(&output, json, |_| flexure::info(&file)),
        Command::Example { name, output } => example(name.as_deref(), output.as_deref(), json),
        #[cfg(feature = "studio")]
        Command::Studio { file } => flexure_studio::open_window(file.as_deref()),
        #[cfg(not(feature = "studio"))]
        Command::Studio { .. } => {
            Err(Error::Input("this build has no studio; install Flexure with its default features".into()))
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "flexure", &mut script);
            print(String::from_utf8_lossy(&script))
        }
    };
    let Err(error) = outcome else { return 0 };
    let _ = writeln!(io::stderr(), "error: {error}");
    if matches!(error, Error::Analysis { .. }) { 1 } else { 2 }
}

/// A reader that has gone, as `head` does, is no failure.
fn print(text: impl Display) -> Result<(), Error> {
    match writeln!(io::stdout(), "{text}") {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Output { path: "standard output".into(), cause })
        }
        _ => Ok(()),
    }
}

/// Does a job, writes its outputs and prints its summary; also for the part before a failure.
fn produce(
    output: &Output,
    json: bool,
    job: impl FnOnce(&Outputs) -> Result<Results, Error>,
) -> Result<(), Error> {
    let outputs = Outputs::new(&output.paths)?;
    let (mut results, failure) = match job(&outputs) {
        Ok(results) => (results, None),
        Err(Error::Analysis { message, partial: Some(results) }) => (*results, Some(message)),
        Err(error) => return Err(error),
    };
    output.adjust(&mut results.picture, &mut results.make);
    let notes = results.timed(|results| signals::deferred(|stop| outputs.write_unless(results, stop)))?;
    results.summary.notes.extend(notes);
    if json {
        print(json!(results.summary))?;
    } else {
        print(&results.summary)?;
        output.paths.iter().try_for_each(|path| print(format!("wrote    {}", path.display())))?;
    }
    let saved = if output.paths.is_empty() { "" } else { ". The frames before it were saved" };
    failure.map_or(Ok(()), |message| Err(Error::Analysis { message: message + saved, partial: None }))
}

fn load(path: &Path) -> Result<Scene, Error> {
    match Example::named(&path.to_string_lossy()) {
        Ok(example) if !path.is_file() => example.scene(),
        _ => Scene::load(path),
    }
}

fn run(
    load: impl FnOnce() -> Result<Scene, Error>,
    output: &Output,
    outputs: &Outputs,
) -> Result<Results, Error> {
    let begun = Instant::now();
    let mut scene = load()?;
    output.adjust(&mut scene.picture, &mut scene.make);
    outputs.spare(&scene.inputs())?;
    let loading = begun.elapsed().as_secs_f64();

    let style = ProgressStyle::with_template("{wide_bar} step {pos} of {len}, {eta} left");
    let bar = ProgressBar::new(scene.steps() as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let mut logged = begun;
    let outcome = flexure::run_for(&scene, outputs, |step| {
        if bar.is_hidden() && logged.elapsed() > LOG_EVERY {
            logged = Instant::now();
            _ = writeln!(
                io::stderr(),
                "step {} of {}, after {} s",
                step.step,
                scene.steps(),
                begun.elapsed().as_secs()
            );
        }
        if begun.elapsed() > QUIET_FOR {
            bar.set_position(step.step as u64);
        }
    });
    bar.finish_and_clear();
    let mut results = outcome?;
    results.summary.seconds.read += loading;
    Ok(results)
}

fn example(name: Option<&str>, path: Option<&Path>, json: bool) -> Result<(), Error> {
    let Some(example) = name.map(Example::named).transpose()? else {
        if json {
            let list: Vec<_> = EXAMPLES
                .iter()
                .map(|example| json!({ "name": example.name, "title": example.title() }))
                .collect();
            return print(json!({ "examples": list }));
        }
        return EXAMPLES
            .iter()
            .try_for_each(|example| print(format!("{:12}{}", example.name, example.title())));
    };
    path.iter().try_for_each(|path| example.save(path))?;
    match path {
        _ if json => print(json!({ "name": example.name, "title": example.title(), "scene": example.text })),
        Some(path) => print(format!(
            "wrote {0}; run it with `flexure run {0} -o {1}.gif`",
            path.display(),
            example.name
        )),
        None => print(example.text.trim_end()),
    }
}
