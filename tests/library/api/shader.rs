//! One parsed shader serves any number of jobs.

use dxtrim::{Options, Shader, Strip};

use crate::support::{RT, exporting, good_cases, input, options};

#[test]
fn no_job_changes_the_answer_to_the_next() {
    for case in good_cases() {
        let shader = Shader::parse(&case.input).unwrap();
        let everything = options(|options| (options.strip, options.compact) = (Strip::ALL.to_vec(), true));
        for options in [case.options(), everything, Options::default(), case.options()] {
            assert!(shader.trim(&options) == dxtrim::trim(&case.input, &options), "{}", case.name);
            assert_eq!(shader.size(&options), dxtrim::size(&case.input, &options), "{}", case.name);
        }
    }
}

#[test]
fn threads_can_share_it_for_as_long_as_they_like() {
    let bytes = input(RT);
    let (shader, options) = (Shader::parse(&bytes).unwrap(), exporting("sky"));
    let expected = dxtrim::trim(&bytes, &options);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            // Together, more work than any one job is allowed.
            scope.spawn(|| (0..1000).for_each(|_| assert!(shader.trim(&options) == expected)));
        }
    });
}
