use clap::{Args, FromArgMatches};

use super::*;

#[derive(Args, Debug, Default, PartialEq)]
struct Sample {
    #[arg(long, alias = "quick")]
    fast: bool,
    /// Light the water
    #[arg(long)]
    litwater: Option<bool>,
    #[arg(long)]
    dirtscale: Option<f32>,
    #[arg(long, num_args = 0..=1, default_missing_value = "1", value_name = "N")]
    bounce: Option<i32>,
    #[arg(long, num_args = 3, value_names = ["X", "Y", "Z"])]
    sun_mangle: Vec<f32>,
    #[arg(long)]
    wadpath: Vec<String>,
    files: Vec<String>,
}

const FOREIGN: &[Foreign] = &[
    Foreign::noted("chop nochop", Takes::Nothing, "brushes are never chopped"),
    Foreign::noted("epsilon", Takes::Values(1), "there is none"),
    Foreign::noted("debugexpand", Takes::Numbers(6), "no debugging files are written"),
    Foreign::refused("q2bsp", "Quake II support"),
];

fn command() -> Command {
    id_style(Sample::augment_args(Command::new("sample")))
}

fn parsed(words: &[&str]) -> Result<(Sample, Vec<String>), String> {
    match parse(command(), &[FOREIGN], words.iter().map(OsString::from).collect()) {
        Ok(Request::Run { matches, notes }) => Ok((Sample::from_arg_matches(&matches).unwrap(), notes)),
        Ok(_) => Err("help or version".to_owned()),
        Err(failure) => Err(failure.to_string()),
    }
}

fn line(text: &str) -> Result<(Sample, Vec<String>), String> {
    parsed(&text.split(' ').collect::<Vec<_>>())
}

fn flags(text: &str) -> Sample {
    line(text).unwrap().0
}

#[test]
fn switches_take_any_dashes_case_and_value() {
    for text in ["-fast", "--fast", "-FAST", "-quick", "-fast 1", "-fast -fast", "--fast=1"] {
        assert_eq!(flags(text), Sample { fast: true, ..Sample::default() }, "{text}");
    }
    assert_eq!(flags("-fast -fast 0"), Sample::default());
    assert_eq!(flags("-nolitwater -litwater").litwater, Some(true));
    for text in ["-litwater 0", "-nolitwater", "-litwater -nolitwater", "--litwater=0"] {
        assert_eq!(flags(text).litwater, Some(false), "{text}");
    }
}

#[test]
fn an_optional_number_leaves_the_file_alone() {
    assert_eq!(flags("-bounce 15 e1m1").bounce, Some(15));
    assert_eq!(flags("-bounce -1 e1m1").bounce, Some(-1));
    assert_eq!(
        flags("-bounce 2fort"),
        Sample { bounce: Some(1), files: vec!["2fort".into()], ..Sample::default() }
    );
}

#[test]
fn values_may_be_negative_repeated_or_quoted_together() {
    assert_eq!(flags("-dirtscale 2 -dirtscale -.5").dirtscale, Some(-0.5));
    assert_eq!(flags("-sun_mangle 1 2 3 -sun-mangle 0 -90 -.5 e1m1").sun_mangle, [0.0, -90.0, -0.5]);
    assert_eq!(parsed(&["-sun_mangle", "0 -90 0", ""]).unwrap().0, flags("-sun_mangle 0 -90 0"));
    assert_eq!(flags("-wadpath a=b -wadpath -fast").wadpath, ["a=b", "-fast"]);
    assert_eq!(flags("a -fast -- -fast").files, ["a", "-fast"]);
}

#[test]
fn foreign_flags_are_noted_once_with_their_values_skipped() {
    let (flags, notes) = line("-chop -chop -epsilon 0.1 -debugexpand 1 e1m1").unwrap();
    assert_eq!(flags.files, ["e1m1"]);
    assert_eq!(notes.len(), 3);
    assert_eq!(notes[0], "-chop has no effect: brushes are never chopped");
}

#[test]
fn mistakes_name_the_flag() {
    assert_eq!(line("-q2bsp").unwrap_err(), "-q2bsp is not supported: brushwork has no Quake II support");
    assert_eq!(line("-fsat").unwrap_err(), "unknown flag -fsat; did you mean -fast?");
    assert_eq!(line("-sun_mangle 1 2").unwrap_err(), "-sun_mangle needs 3 values");
}

#[test]
fn numbers_are_read_as_they_were_meant_or_refused() {
    assert_eq!(
        flags("-dirtscale 0,8 -bounce 2.0 -litwater 0.0"),
        flags("-dirtscale .8 -bounce 2 -nolitwater")
    );
    assert_eq!(flags("-sun_mangle 0,5 -90, 1e1").sun_mangle, [0.5, -90.0, 10.0]);
    assert_eq!(flags("-sun_mangle 1,2,3").sun_mangle, [1.0, 2.0, 3.0]);
    let (cut, notes) = line("-bounce 2.5").unwrap();
    assert!(cut.bounce == Some(2) && notes[0].ends_with("2.5 is read as 2"));
    for value in ["e1m1", "nan", "inf", "-inf", "1e99", "1,000", "2OO"] {
        assert!(
            line(&format!("-dirtscale {value}")).unwrap_err().starts_with("invalid value for -dirtscale")
        );
    }
    assert!(line("-bounce 0.5").is_err() && line("-sun_mangle 0 nan 0").is_err());
}

#[test]
fn subcommands_read_numbers_in_the_same_way() {
    let program = Command::new("program").subcommand(Sample::augment_args(Command::new("sample")));
    let respelled = |text: &str| {
        let words = respell_numbers(&program, text.split(' ').map(OsString::from));
        words.map(|words| words.join(" ".as_ref()).into_string().unwrap())
    };
    assert_eq!(
        respelled("sample --dirtscale=0,5 --wadpath --dirtscale 1,5 --sun-mangle 1.0 -0,5 2").unwrap(),
        "sample --dirtscale=0.5 --wadpath --dirtscale 1,5 --sun-mangle 1 -0.5 2"
    );
    assert!(respelled("sample --dirtscale nan").is_err());
}

#[test]
fn help_spells_flags_as_they_are_typed() {
    let text = help::text(&command(), &[FOREIGN]);
    for expected in
        ["  -[no]litwater               Light the water\n", "-bounce [N]", "-sun_mangle X Y Z", "-q2bsp"]
    {
        assert!(text.contains(expected), "{expected} is not in {text}");
    }
}
