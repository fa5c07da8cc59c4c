//! The `pattern` command, whose options are the generators' own parameters.

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, Subcommand};
use flexure::scene::{Generator, Kind};
use serde_json::{Map, Value, json};

use crate::arguments::Output;

pub struct Pattern {
    pub generator: Generator,
    pub output: Output,
}

fn command(kind: Kind) -> Command {
    let (name, defaults) = (kind.default.name(), json!(kind.default));
    let options = kind.parameters.iter().map(|parameter| {
        let option = Arg::new(parameter.name).long(parameter.name.replace('_', "-")).help(parameter.help);
        match &defaults[name][parameter.name] {
            Value::Bool(_) => option.action(ArgAction::SetTrue),
            Value::Null => option.value_name("WHICH").num_args(0..=1).default_missing_value("true"),
            Value::Number(count) if count.is_u64() => {
                option.value_name("N").default_value(count.to_string()).value_parser(clap::value_parser!(u32))
            }
            number => option
                .value_name("X")
                .default_value(number.to_string())
                .value_parser(clap::value_parser!(f64)),
        }
    });
    Output::augment_args(Command::new(name).args(options))
        .about(kind.title)
        .allow_negative_numbers(true)
        .after_help(format!("Example:\n  flexure pattern {name} -o {name}.svg -o {name}.fold -o {name}.png"))
}

impl Subcommand for Pattern {
    fn augment_subcommands(parent: Command) -> Command {
        parent.subcommands(Generator::KINDS.map(command))
    }

    fn augment_subcommands_for_update(parent: Command) -> Command {
        Self::augment_subcommands(parent)
    }

    fn has_subcommand(name: &str) -> bool {
        Generator::named(name).is_some()
    }
}

impl FromArgMatches for Pattern {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (name, matches) = matches.subcommand().ok_or(clap::Error::new(ErrorKind::MissingSubcommand))?;
        let parameters = Generator::KINDS
            .into_iter()
            .filter(|kind| kind.default.name() == name)
            .flat_map(|kind| kind.parameters);
        fn given<T: Clone + Send + Sync + Into<Value> + 'static>(
            matches: &ArgMatches,
            name: &str,
        ) -> Option<Value> {
            Some(matches.try_get_one::<T>(name).ok()??.clone().into())
        }
        let values = parameters.filter_map(|parameter| {
            let readers = [given::<bool>, given::<u32>, given::<f64>, given::<String>];
            Some((parameter.name.to_string(), readers.iter().find_map(|read| read(matches, parameter.name))?))
        });
        let generator = serde_json::from_value(json!({ name: Map::from_iter(values) })).map_err(|error| {
            clap::Error::raw(ErrorKind::InvalidValue, error.to_string().replace("null", "NaN or infinity"))
        })?;
        Ok(Self { generator, output: Output::from_arg_matches(matches)? })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}
