//! Replays commands in a map and prints the player's path: `replay MAP.bsp RECORDINGS.json`.
//!
//! The file is a list of `{ "origin": [x, y, z], "commands": [..] }`. The browser test holds the page's
//! movement against this output.

use brushwork_common::Bsp;
use brushwork_inspect::movement::{Command, Player, World};

#[derive(serde::Deserialize)]
struct Recording {
    origin: [f64; 3],
    commands: Vec<Command>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let files: Vec<Vec<u8>> = std::env::args_os().skip(1).map(std::fs::read).collect::<Result<_, _>>()?;
    let [bsp, recordings] = &files[..] else { return Err("usage: replay MAP.bsp RECORDINGS.json".into()) };
    let (bsp, recordings) = (Bsp::read(bsp)?, serde_json::from_slice::<Vec<Recording>>(recordings)?);
    let world = World::new(&bsp)?;
    let path = |recording: &Recording| -> Vec<[f64; 3]> {
        let mut player = Player::at(recording.origin.into());
        let step = |command| {
            player = world.step(&player, command);
            player.origin.to_array()
        };
        recording.commands.iter().map(step).collect()
    };
    println!("{}", serde_json::to_string(&recordings.iter().map(path).collect::<Vec<_>>())?);
    Ok(())
}
