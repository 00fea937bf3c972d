//! A test's outcome as JUnit XML, which CI services show: one test case for each map.

use std::fmt::Write;
use std::time::Duration;

use super::verdict::{TestStatus, Verdict};
use crate::console::printable;

pub(super) fn xml(verdicts: &[Verdict], elapsed: Duration) -> String {
    let count = |status| verdicts.iter().filter(|verdict| verdict.status == status).count();
    let totals = format!(
        r#"name="brushwork test" tests="{}" failures="{}" errors="{}" time="{:.3}""#,
        verdicts.len(),
        count(TestStatus::Failed),
        count(TestStatus::Error),
        elapsed.as_secs_f64()
    );
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>\n"
    );
    for verdict in verdicts {
        let (map, time) = (escaped(&verdict.map.to_string_lossy()), verdict.elapsed.as_secs_f64());
        _ = write!(xml, r#"    <testcase classname="maps" name="{map}" file="{map}" time="{time:.3}""#);
        if let Some(error) = &verdict.error {
            let message = escaped(&error.to_string());
            _ = writeln!(xml, ">\n      <error message=\"{message}\">{message}</error>\n    </testcase>");
        } else if let (TestStatus::Failed, Some(first)) = (verdict.status, verdict.faults.first()) {
            if let Some(line) = first.line {
                _ = write!(xml, r#" line="{line}""#);
            }
            let all: Vec<_> = verdict.faults.iter().map(|fault| escaped(&fault.text)).collect();
            let (kind, message, all) = (escaped(&first.kind), &all[0], all.join("\n"));
            _ = writeln!(
                xml,
                ">\n      <failure type=\"{kind}\" message=\"{message}\">{all}</failure>\n    </testcase>"
            );
        } else {
            xml += "/>\n";
        }
    }
    xml + "  </testsuite>\n</testsuites>\n"
}

/// XML has no way to hold control codes, or the last two code points of the basic plane.
fn escaped(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
