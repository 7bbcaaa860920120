//! Fills `.fuzz/corpus` from `testdata`.

use std::fs;
use std::path::Path;

fn main() -> std::io::Result<()> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    for (kind, input) in [("bitcode", "input.bc"), ("dxil", "input.dxil")] {
        for case in fs::read_dir(here.join("../testdata").join(kind))? {
            let case = case?;
            // A case that is refused may be too damaged to take apart.
            if !fs::read_to_string(case.path().join("case.json"))?.contains(r#""error": null"#) {
                continue;
            }
            let file = fs::read(case.path().join(input))?;
            for target in dxtrim_fuzz::TARGETS {
                let folder = here.join("corpus").join(target.name);
                fs::create_dir_all(&folder)?;
                let Some(seed) = (target.seed)(&file) else { continue };
                for choice in [0, 5, 14] {
                    fs::write(
                        folder.join(format!("{}-{choice}", case.file_name().display())),
                        [&[choice], &seed[..]].concat(),
                    )?;
                }
            }
        }
    }
    Ok(())
}
