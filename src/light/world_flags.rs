//! Worldspawn's light keys as flags.

use brushwork_common::light_keys::{KeyScope, LightKey, ValueShape};
use brushwork_common::number::read_number;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, value_parser};

/// The keys that were given, with their values as a map would hold them.
#[derive(Clone, Debug, Default)]
pub(super) struct WorldFlags(pub(super) Vec<(String, String)>);

fn keys() -> impl Iterator<Item = &'static LightKey> {
    [KeyScope::World, KeyScope::Game].into_iter().flat_map(LightKey::all)
}

fn flag(name: &str) -> String {
    name.trim_start_matches('_').to_ascii_lowercase()
}

fn number(text: &str) -> Result<String, String> {
    Ok(read_number(text.as_bytes())?.to_string())
}

fn arg(key: &LightKey) -> Arg {
    let help = match key.default {
        "" | "0" => key.help.replace('`', ""),
        default => format!("{} (default {default})", key.help.replace('`', "")),
    };
    let arg = Arg::new(key.names[0])
        .long(flag(key.names[0]))
        .aliases(key.names[1..].iter().map(|name| flag(name)))
        .help(help)
        .help_heading("Worldspawn keys, which these overrule");
    match key.shape {
        ValueShape::Switch => arg.value_parser(value_parser!(bool)),
        ValueShape::Vector | ValueShape::Colour => {
            arg.value_parser(number).num_args(3).value_names(["X", "Y", "Z"])
        }
        _ if key.names[0] == "_bounce" => {
            arg.value_parser(number).value_name("N").num_args(0..=1).default_missing_value("1")
        }
        _ => arg.value_parser(number).value_name("N"),
    }
}

impl Args for WorldFlags {
    fn augment_args(command: Command) -> Command {
        command.args(keys().map(arg))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for WorldFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self::default();
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for key in keys() {
            let name = key.names[0];
            let value = match key.shape {
                ValueShape::Switch => matches.get_one::<bool>(name).map(|&on| u8::from(on).to_string()),
                _ => {
                    matches.get_many::<String>(name).map(|parts| parts.cloned().collect::<Vec<_>>().join(" "))
                }
            };
            if let Some(value) = value {
                self.0.push((name.to_owned(), value));
            }
        }
        Ok(())
    }
}
