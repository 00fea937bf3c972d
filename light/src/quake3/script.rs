//! The shaders that show external pages in an engine that knows only those in the BSP.

use crate::noise::Fingerprint;
use brushwork_common::material::script::ShaderScript;
use bstr::ByteSlice;
use std::collections::BTreeMap;

/// How much of a map's name goes into a shader's, which must be under 64 bytes.
const NAME_BYTES: usize = 40;

/// Copies of shaders that name a page in place of `$lightmap`, by their names.
#[derive(Default)]
pub(super) struct PageShaders(BTreeMap<String, String>);

impl PageShaders {
    /// The name of a shader's copy for a page. `None` if it shows no lightmap.
    pub fn name_for(&mut self, map: &str, shader: &ShaderScript, page: &str) -> Option<String> {
        let plain =
            |letter: char| if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { '_' };
        let folder: String = map.chars().take(NAME_BYTES).map(plain).collect();
        let print = Fingerprint::START.text(shader.name.as_bytes()).end_of_list().text(page.as_bytes());
        let name = format!("{folder}/lm_{:016x}", print.finish());
        if !self.0.contains_key(&name) {
            self.0.insert(name.clone(), with_page(shader, page)?);
        }
        Some(name)
    }

    /// Whether a name is one that [`Self::name_for`] gives.
    pub fn is_copy(name: &[u8]) -> bool {
        name.rsplit_once_str("/lm_")
            .is_some_and(|(_, print)| print.len() == 16 && print.iter().all(u8::is_ascii_hexdigit))
    }

    /// The script, if it has a shader.
    pub fn text(&self) -> Option<String> {
        let shaders = self.0.iter().map(|(name, body)| format!("\n{name}\n{body}\n"));
        let heading = "// Written by the light stage, which replaces it each time.\n".to_owned();
        (!self.0.is_empty()).then(|| shaders.fold(heading, |text, shader| text + &shader))
    }
}

fn with_page(shader: &ShaderScript, page: &str) -> Option<String> {
    const MARK: &str = "$lightmap";
    let quoted = |name: &str| if name.contains(' ') { format!("\"{name}\"") } else { name.to_owned() };
    let implicit = || {
        let image = quoted(&shader.name);
        format!(
            "{{\n\t{{\n\t\tmap {MARK}\n\t\trgbGen identity\n\t}}\n\t{{\n\t\tmap {image}\n\t\tblendFunc filter\n\t}}\n}}"
        )
    };
    let source = if shader.is_implicit() { implicit() } else { shader.text.clone() };
    let (mut text, mut is_changed) = (String::new(), false);
    for line in source.lines() {
        let code = line.split("//").next().unwrap_or(line).trim_end();
        match code.to_ascii_lowercase().find(MARK) {
            Some(at) => {
                text += &format!(
                    "{}{}\n\t\ttcGen lightmap{}\n",
                    &code[..at],
                    quoted(page),
                    &code[at + MARK.len()..]
                );
                is_changed = true;
            }
            None => text += &format!("{code}\n"),
        }
    }
    is_changed.then_some(text)
}
