//! `brushwork test`: a pack of maps against what was approved.

use brushwork_testmaps::{Brush, Source};
use serde_json::Value;

use crate::build::{leaking, room};
use crate::project::Project;

const CASTLE: &str = "src/e1/castle.map";

/// A map with findings: a target that nothing has, and a brush without volume.
fn castle() -> Source {
    room()
        .point("monster_dog", [90, -90, 24])
        .point("item_shells", [-100, 90, 8])
        .key("target", "nobody")
        .entity("func_detail")
        .brushes([Brush::cuboid([0; 3], [0, 8, 8], "stone")])
}

/// Subfolders, namesakes, a map without colour, an item's model, and maps that are not to be tested.
fn pack() -> Project {
    let grey = |top| {
        Source::room([-64; 3], [64, 64, top]).point("info_player_start", [0; 3]).point("light", [0, 0, 32])
    };
    let project = Project::new();
    project.write("brushwork.toml", "version = 1\noutput = 'maps'\n[maps.'parts/pillar']\nskip = true\n");
    project.write(CASTLE, castle().to_string());
    project.write("src/e1/start.map", grey(64).to_string());
    project.write("src/e2/start.map", grey(96).to_string());
    project.write(
        "src/b_box.map",
        Source::default().brushes([Brush::cuboid([0; 3], [32; 3], "metal")]).to_string(),
    );
    project.write("src/parts/pillar.map", leaking().to_string());
    project.write("src/autosave/castle.1.map", leaking().to_string());
    project
}

fn approved() -> Project {
    let project = pack();
    project.succeeds("brushwork test --approve");
    project
}

fn kinds(map: &Value) -> Vec<&str> {
    map["findings"].as_array().unwrap().iter().map(|finding| finding["kind"].as_str().unwrap()).collect()
}

#[cfg(unix)]
#[test]
fn the_manuals_recipe_runs_as_it_is_written() {
    let manual = include_str!("../../docs/ci.md");
    let scripts: Vec<_> =
        manual.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let [approve, test] = scripts[..] else { panic!("the recipe has two steps") };
    assert!(manual.contains(&format!("- run: {test}")));

    let project = pack();
    project
        .shell(&format!(
            "git init -q .\n{approve}git add src brushwork.toml\ngit checkout-index -aq --prefix=.clone/"
        ))
        .exits(0);
    let in_clone = format!("cd .clone\n{test}");
    project.shell(&in_clone).exits(0).says("4 passed");

    project.write(format!(".clone/{CASTLE}"), castle().point("light", [90, 90, 64]).to_string());
    project.write(".clone/src/a <&> \u{e9}.map", "{");
    project.shell(&in_clone).exits(2).says("1 could not be tested, 1 failed, 3 passed");
    let junit = project.text(".clone/results.xml");
    assert!(
        junit.contains(r#"tests="5" failures="1" errors="1""#)
            && junit.contains("a &lt;&amp;&gt; \u{e9}.map")
    );
    assert!(project.text(".clone/report/index.html").contains("castle.map"));

    // The clone has no ledger, and still knows the references for our own.
    std::fs::remove_file(project.path(".clone/src/a <&> \u{e9}.map")).unwrap();
    assert!(
        !project.shell(&format!("cd .clone\nbrushwork test --approve\n{test}")).exits(0).mentions(".bak")
    );
    assert_eq!(project.outputs(".clone/report").into_keys().collect::<Vec<_>>(), ["index.html"]);
}

#[test]
fn each_edit_fails_with_one_entry_and_its_line() {
    let (project, text) = (approved(), castle().to_string());
    let line_of = |text: &str, part: &str| text[..text.find(part).unwrap()].lines().count() as u64;
    let with_lamp = castle().point("light", [90, 90, 64]).to_string();
    let dog = "{\n\"classname\" \"monster_dog\"\n\"origin\" \"90 -90 24\"\n}\n";
    assert!(text.contains(dog));
    for (edited, near) in [
        (text.replace("brick", "metal"), Some(line_of(&text, "brick"))),
        (with_lamp.clone(), Some(line_of(&with_lamp, "90 90 64"))),
        // All lines below it shift, and the findings there stay accepted.
        (text.replace(dog, ""), None),
    ] {
        project.write(CASTLE, edited);
        let report = project.run("brushwork test --json").exits(1).json();
        let [failed, passed] = [0, 1].map(|index| &report["maps"][index]);
        assert_eq!(std::path::Path::new(failed["map"].as_str().unwrap()), CASTLE);
        assert_eq!(passed["status"], "passed");
        assert!(kinds(failed).len() == 1 && failed["accepted"] == 2, "{failed}");
        assert!(
            near.is_none_or(|near| failed["findings"][0]["line"].as_u64().unwrap().abs_diff(near) <= 2),
            "{failed}"
        );
    }
}

#[test]
fn a_pass_is_remembered_only_while_nothing_changes() {
    let project = approved();
    let accepted = project.text("reference/accepted.toml");
    project.succeeds("brushwork test && brushwork test --approve && brushwork test src/e1/castle");
    assert_eq!(project.text("reference/accepted.toml"), accepted);
    let fails = |line: &str| kinds(&project.run(line).exits(1).json()["maps"][0]).join(" ");

    project.write("reference/accepted.toml", accepted.replace("nobody", "somebody"));
    assert!(fails("brushwork test --json").contains("target"));
    project.write("reference/accepted.toml", &accepted);
    project.write("mod.fgd", "@SolidClass = worldspawn : \"\" []");
    project.run("brushwork test --fgd mod.fgd").exits(1);
    project.run("brushwork test --light '-minlight 90'").exits(1);

    project.write("reference/src/e2/start.bsp", project.read("reference/src/e1/start.bsp"));
    project.run("brushwork test src/e2").exits(1);
    project.succeeds("brushwork test --approve").says("kept as start.bsp.bak");

    std::fs::rename(project.path("src/b_box.map"), project.path("src/b_crate.map")).unwrap();
    project.succeeds("brushwork test src/e1");
    project.run("brushwork test").exits(1).says("no-reference").says("map-gone");
    project.succeeds("brushwork test --approve && brushwork test");
    assert!(!project.has("reference/src/b_box.bsp"));
}

#[test]
fn a_leak_is_never_approved() {
    let project = Project::new();
    project.write("pack/deep/good.map", room().to_string());
    project.write("pack/bad.map", leaking().to_string());
    project.run("brushwork test pack --approve").exits(1).says("ERROR leak: hole at").says("1 approved");
    assert!(project.has("pack/reference/deep/good.lit") && !project.has("pack/reference/bad.bsp"));
    project.succeeds("brushwork test pack/deep");
}

#[test]
fn a_damaged_list_of_findings_is_refused() {
    let project = Project::with_map(room());
    for (text, words) in [
        ("version = 2\nnew = 1", "install a newer one"),
        ("version = 1\n<<<<<<< HEAD", "accepted.toml, line 2"),
        ("version = 1\n[maps.'../m.map']", "outside the pack"),
    ] {
        project.write("reference/accepted.toml", text);
        project.run("brushwork test --approve").exits(2).says(words);
        assert_eq!(project.text("reference/accepted.toml"), text);
    }
}

#[test]
fn colour_that_comes_or_goes_is_a_change() {
    let project = Project::with_map(Source::room([-64; 3], [64; 3]).point("info_player_start", [0; 3]));
    let (white, green) = ("--light '-minlight 100'", "--light '-minlight 100 -minlight_color 100 255 100'");
    for (before, after) in [(white, green), (green, white)] {
        project.succeeds(&format!("brushwork test --approve {before}"));
        assert!(!project.run(&format!("brushwork test {after}")).exits(1).mentions("not compared"));
    }
}
