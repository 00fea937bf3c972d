//! The documents that are made from the flags' declarations.

use crate::project::Project;

#[test]
fn every_program_has_a_man_page_and_completions() {
    let project = Project::new();
    project.succeeds("brushwork manual pages man && brushwork manual completions shells");
    for name in ["bspinfo", "bsputil", "maputil", "qbsp", "vis", "light", "q3map2", "brushwork"] {
        assert!(project.text(&format!("man/{name}.1")).contains(r"\-\-threads"), "{name}");
        for script in
            [format!("{name}.bash"), format!("{name}.fish"), format!("_{name}"), format!("_{name}.ps1")]
        {
            assert!(project.text(&format!("shells/{script}")).contains("threads"), "{script}");
        }
    }
    assert!(project.text("man/vis.1").contains(r"\-\-nolog"));
    assert!(project.has("man/brushwork-render.1"));
    assert!(
        project.text("man/q3map2-vis.1").contains("saveprt")
            && project.text("shells/q3map2.bash").contains("saveprt")
    );
}

#[test]
fn the_flag_reference_is_current() {
    let reference = Project::new().succeeds("brushwork manual reference").stdout;
    assert!(
        reference == include_str!("../../docs/flags.md"),
        "run `brushwork manual reference > docs/flags.md`"
    );
}
