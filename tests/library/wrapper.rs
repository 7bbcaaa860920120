//! Shaders inside headers and blobs. The right answer is what the same tool would write for the trimmed shader.

use std::borrow::Cow;

use dxtrim::{Bundle, ErrorKind, Note, Options, Sources, Strip};

use crate::support::wrappers::{self, GLSL, LISTING, SPIR_V, STYLES, hex, rows};
use crate::support::{self, RT, container, exporting, input, options, pack};

const BLUR: &str = "dxil/ir-unused-declarations";
const PAINT: &str = "dxil/shader-6-6-resources-stay";

fn shrinking() -> Options {
    options(|options| (options.compact, options.strip) = (true, vec![Strip::Reflection]))
}

fn shrunk(file: impl AsRef<[u8]>) -> Vec<u8> {
    dxtrim::trim(file.as_ref(), &shrinking()).unwrap().bytes.into_owned()
}

fn refusal(file: impl AsRef<[u8]>) -> (ErrorKind, String) {
    let error = dxtrim::trim(file.as_ref(), &shrinking()).unwrap_err();
    (error.kind(), error.to_string())
}

fn names(file: impl AsRef<[u8]>) -> Vec<String> {
    Bundle::open(file).unwrap().members().iter().flat_map(|member| member.name).map(String::from).collect()
}

/// `template` with `@` for a shader's numbers, `$` for its size and `%` for a quarter of that.
fn filled(template: &str, shader: &[u8]) -> String {
    let text = template.replace('$', &shader.len().to_string()).replace('%', &(shader.len() / 4).to_string());
    text.replace('@', &rows(shader, 8, ", ", ",\n", hex))
}

#[test]
fn the_fixtures_are_what_the_tools_write() {
    let (rt, blur, paint) = (input(RT), input(BLUR), input(PAINT));
    let blob = wrappers::shadermake(&[("BLUR=0", &paint), ("BLUR=1 WIDE=0", &blur)]);
    let arrays = [("fs_paint_glsl", GLSL), ("fs_paint_spv", SPIR_V), ("fs_paint_dxil", &paint)];
    let fixtures: [(&str, Vec<u8>); 8] = [
        ("dxc.h", (LISTING.to_owned() + &wrappers::dxc("g_rays", &rt)).into()),
        ("xxd.h", wrappers::xxd("blur_dxil", &blur).into()),
        ("fidelityfx.h", wrappers::fidelityfx(&blur).into()),
        ("words.h", wrappers::words("blur_code", &blur).into()),
        ("bgfx.bin", wrappers::bgfx(&paint)),
        ("bgfx.bin.h", arrays.map(|(name, code)| wrappers::bgfx_header(name, &wrappers::bgfx(code))).concat().into()),
        ("shadermake.h", wrappers::shadermake_header("g_paint_dxil", &blob).into()),
        ("shadermake.bin", blob),
    ];
    for (name, bytes) in fixtures {
        let path = support::testdata().join("wrappers").join(name);
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(&path, &bytes).unwrap();
        }
        assert!(std::fs::read(path).unwrap() == bytes, "{name}");
    }
}

#[test]
fn a_wrapper_comes_back_as_its_tool_would_write_it() {
    let growing = options(|options| options.compressible = true);
    for (style, write) in STYLES {
        for (case, options) in
            [(RT, shrinking()), (RT, exporting("sky")), (BLUR, growing.clone()), ("bitcode/comdats", shrinking())]
        {
            let (bare, file) = (input(case), write(&input(case)));
            let (expected, trimmed) = (dxtrim::trim(&bare, &options).unwrap(), dxtrim::trim(&file, &options).unwrap());
            assert!(expected.report.changed && *trimmed.bytes == write(&expected.bytes), "{style}, {case}");
            assert_eq!(trimmed.report, expected.report);
            assert!(matches!(dxtrim::trim(&trimmed.bytes, &options).unwrap().bytes, Cow::Borrowed(_)), "{style}");
        }
        let file = write(&input(RT));
        assert!(*dxtrim::trim(&file, &Options::default()).unwrap().bytes == file, "{style}");
        assert!(dxtrim::recognize(&file).is_ok() && Bundle::open_among(&file, Sources::Generated).is_ok(), "{style}");
        assert!(
            (0..file.len()).step_by(7).take(200).skip(3).all(|end| dxtrim::may_hold_shaders(
                &file[..end],
                Sources::Generated
            )
            .is_ok())
        );
        assert_eq!(dxtrim::size(&file, &shrinking()), dxtrim::size(&input(RT), &shrinking()));
    }
}

#[test]
fn headers_work_however_they_were_saved() {
    let changes: [fn(&str) -> String; 7] = [
        |text| text.replace("\r\n", "\n").replace('\n', "\r\n"),
        |text| text.replace("\r\n", "\n").replace('\n', "\r"),
        |text| format!("\u{feff}{text}"),
        |text| format!("\n\n#pragma once\n/* {{ \" */\n{}", text.trim_end()),
        |text| text.replace(",\n}", "\n}"),
        |text| text.replace("};", "}\n;"),
        |text| text.replace("const ", "const\t"),
    ];
    let bare = input(BLUR);
    for (style, write) in STYLES.into_iter().filter(|(_, write)| write(&bare).is_ascii()) {
        for (index, change) in changes.iter().enumerate() {
            let [old, new] = [&bare, &shrunk(&bare)].map(|bytes| change(str::from_utf8(&write(bytes)).unwrap()));
            assert!(shrunk(old) == new.as_bytes(), "{style}, change {index}");
        }
    }
    let latin_1 = |bytes: &[u8]| [b"// gr\xf6\xdfe\n", wrappers::xxd("a", bytes).as_bytes()].concat();
    assert!(shrunk(latin_1(&bare)) == latin_1(&shrunk(&bare)));
}

#[test]
fn words_are_padded_around_a_container_of_any_size() {
    for extra in 1..4 {
        let bare = container::with_part(&input(BLUR), b"PRIV", &b"odd"[..extra]);
        assert!(shrunk(wrappers::words("a", &bare)) == wrappers::words("a", &shrunk(&bare)).as_bytes());
    }
}

#[test]
fn what_describes_the_old_bytes_goes_and_other_comments_stay() {
    let (old, clean) = (input(BLUR), shrunk(input(BLUR)));
    let two = |listing: &str, first: &[u8]| {
        [listing, &wrappers::dxc("a", first), LISTING, &wrappers::dxc("b", &clean)].concat()
    };
    assert!(shrunk(two(LISTING, &old)) == two("", &clean).as_bytes());

    let hash = wrappers::xxd("hash", &[9; 32]);
    let around = |listing: &str, bytes: &[u8]| [listing, listing, &hash, &wrappers::dxc("a", bytes), listing].concat();
    assert!(shrunk(around(LISTING, &old)) == around("", &clean).as_bytes());

    let source = "// Blur, $ bytes.\n#if 0\nfloat4 main() : SV_Target { return '; }\n#endif\nchar a[] = { // keep\n#if 0\nx\n#endif\n@ /* end */ }; // size: $\n";
    assert!(shrunk(filled(source, &old)) == filled(source, &clean).as_bytes());

    let offsets =
        format!("char a[] = {{\n  /* 0 */ {} // last\n}};", rows(&old, 8, ", ", ", // WoodMap\n  /* 8 */ ", hex));
    assert_eq!(
        String::from_utf8(shrunk(offsets)).unwrap(),
        format!("char a[] = {{\n  {}\n}};", rows(&clean, 8, ", ", ",\n  ", hex))
    );
}

#[test]
fn a_row_s_text_never_joins_the_next_row_to_its_comment() {
    let header = wrappers::bgfx_header("a", &input(BLUR));
    let new = [[&b"DXBC"[..], &[0; 9], b"??/", &[0; 15], b"\\", &[0; 16]].concat()];
    let bundle = Bundle::open(header).unwrap();
    let text = String::from_utf8(bundle.with_members(&new).unwrap().into_owned()).unwrap();
    assert!(text.contains("// DXBC.........??.\n") && !text.contains('\\'), "{text}");
}

#[test]
fn every_stated_length_follows() {
    let templates = [
        "char a[$] = {@};",
        "#define A_SIZE $ // bytes\nchar a[] = {@};",
        "const size_t kN = $; char a[kN] = {@};",
        "constexpr size_t kShaderLength{$}; char kShader[] = {@};",
        "char g_a_data[] = {@}; int g_a_size = (int)$UL, g_a_data_len = static_cast<int>($);",
        "char a[] = {@}; int a_len = sizeof(a) / sizeof(a[0]); bool b = a_len == 1;",
        "#if A\nchar a[] = {@};\nint a_len = $;\n#else\nint a_len = $;\nchar a[] = {@};\n#endif\n",
        "char a[] = {@}, b[] = {@}; int a_len = $; int b_len = $;",
        "[[maybe_unused]] const char a[$] __attribute__((aligned(4))) = {@};",
        "std::array<char, $> a = {@};",
        "auto a = std::array<char, $>{{@}}; auto b = std::to_array<char>({@}); size_t b_sizeInBytes = $; // $ bytes",
        "char a[] = {@, 0x00}; int a_len = $;",
        "// (c) 2284, on 2284-01-01\nchar a[] = {@};",
        "void f() { static const BYTE code[] = {@}; g(code, sizeof(code), \"@\"); }",
    ];
    let (old, new) = (input(BLUR), shrunk(input(BLUR)));
    for template in templates.map(|template| template.replace("\"@\"", "\"{\"")) {
        assert!(shrunk(filled(&template, &old)) == filled(&template, &new).as_bytes(), "{template}");
    }
    // Another array of the same length keeps its own.
    let other = wrappers::xxd("other", &vec![7; old.len()]);
    assert!(shrunk(wrappers::xxd("a", &old) + &other) == (wrappers::xxd("a", &new) + &other).as_bytes());
}

#[test]
fn a_length_that_cannot_follow_is_refused() {
    let templates = [
        "char a[] = {@}; Blob b = { a, $ };",
        "char a[] = {@}; size_t sizes[] = { 1, $ };",
        "#define HOW_MUCH $\nchar a[] = {@};",
        "char a[] = {@}; int a_len = 4 * %;",
        "char a[] = {@}; int a_len = 1$;",
        "char a[] = {@}; int a_len = OTHER;",
        "char a[] = {@}; extern const int a_size;",
        "char a[] = {@}; int words = %;",
        "char a[] = {@, 0}; int used = $;",
        "#define A_LEN $\n#if A_LEN != $\n#error\n#endif\nchar a[] = {@};",
        "const int a_len = $; char a[] = {@}; char other[a_len] = {7, @};",
        "char a[4 * %] = {@};",
        "char a[1$] = {@};",
        "char a[ELSEWHERE] = {@};",
        "#define N $\nchar a[N] = {@}; char b[N] = {@};",
        "char a[2][$] = {{@}, {@}};",
        "Blob a = {@};",
        "struct Blob a = { 1, {@} };",
    ];
    for template in templates {
        let file = filled(template, &input(PAINT));
        let (kind, message) = refusal(&file);
        assert!(kind == ErrorKind::Unsupported && message.contains("the length of a,"), "{template}: {message}");
        assert!(!dxtrim::trim(file.as_bytes(), &Options::default()).unwrap().report.changed);
    }
}

#[test]
fn only_live_arrays_are_shaders() {
    let dead = [
        "/* char a[] = {@}; */",
        "#if 0\n#if A\n#endif\nchar a[] = {@};\n#endif",
        "auto s = R\"x(\")\" a[] = {@})x\";",
    ];
    for template in dead {
        assert_eq!(refusal(filled(template, &input(BLUR))).0, ErrorKind::NotBitcode, "{template}");
    }
    assert_eq!(
        names(filled("#if 0\nx\n#else\nchar a[] = {@};\n#endif\nint c = '{' + 1'000; char a[] = {@};", &input(BLUR))),
        ["a", "a#2"]
    );
}

#[test]
fn hand_written_source_is_no_generated_header() {
    for code in [
        "int main() { return 0; }",
        "void f(int);",
        "struct A { int a; };",
        "typedef int A;",
        "auto f = [] { g(); };",
        "TEST(a, b) { }",
        "CHECK(a[0]);",
        "return a;",
        "var b = []byte{1, 2};",
        "Here is the shader that we talked about at lunch on that day",
    ] {
        let array = wrappers::xxd("a", &input(BLUR));
        for file in [format!("{code}\n{array}"), format!("{array}{code}")] {
            assert_eq!(
                Bundle::open_among(&file, Sources::Generated).err().unwrap().kind(),
                ErrorKind::NotBitcode,
                "{code}"
            );
            assert_eq!(names(file), ["a"]);
        }
    }
}

#[test]
fn nothing_is_written_that_is_too_large_to_read() {
    let blob = Bundle::open(wrappers::shadermake(&[("A", &input(BLUR)), ("B", &input(BLUR))])).unwrap();
    let half = vec![0; dxtrim::MAX_INPUT_SIZE / 2];
    assert_eq!(blob.with_members(&[&half, &half]).map(drop).unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn damage_is_an_error_that_says_where() {
    let bare = input(BLUR);
    for (style, write) in STYLES {
        let file = write(&bare);
        assert_eq!(refusal(&file[..file.len() / 4 * 2]).0, ErrorKind::Malformed, "{style}");
    }
    let (kind, message) = refusal(filled("char a[] = {@};\n\0\0", &bare));
    assert!(kind == ErrorKind::Malformed && message.contains("zero byte"), "{message}");
    for file in [wrappers::bgfx(&bare), wrappers::shadermake(&[("A", &bare)])] {
        assert!(
            (5..file.len())
                .all(|end| Bundle::open(&file[..end]).is_err_and(|error| error.kind() == ErrorKind::Malformed))
        );
    }
    let header = wrappers::xxd("a", &bare);
    let damaged = [
        (header.replacen("0x00,", "0x100,", 1), "a: line 2 has"),
        (header.replacen("0x00,", "0x00", 1), "a: line 2 has"),
        (header.replacen(",\n", ",\n#if A\n", 1), "a: line 3 has"),
        (wrappers::xxd("a", &bare[..100]), "a: damaged container"),
        (wrappers::xxd("a", &bare.repeat(2)), "a: more follows the container"),
        (LISTING[..30].to_owned(), "cut short, in the listing"),
    ];
    for (file, why) in damaged {
        assert!(refusal(&file).1.contains(why), "{why}: {:?}", refusal(&file));
    }
    let mut newer = wrappers::bgfx(&bare);
    newer[3] = 12;
    assert_eq!(refusal(newer), (ErrorKind::Unsupported, "version 12 of bgfx's shaders is not known".to_owned()));
}

#[test]
fn shaders_for_other_back_ends_pass_through() {
    let metal = [&b"CSH\x0b"[..], &[0; 10], b"\x08\0\x08\0\x01\0\x03\0\0\0abc\0"].concat();
    let header = wrappers::bgfx_header("a", &wrappers::bgfx(GLSL));
    for file in [wrappers::bgfx(GLSL), wrappers::shadermake(&[("", SPIR_V)]), metal, header.into()] {
        let trimmed = dxtrim::trim(&file, &shrinking()).unwrap();
        assert!(*trimmed.bytes == file && trimmed.report.notes == [Note::OtherBackEnd]);
    }
}

#[test]
fn names_apply_across_the_shaders_of_a_file() {
    let (rt, paint) = (input(RT), input(PAINT));
    let write = |rt: &[u8]| wrappers::shadermake_header("g", &wrappers::shadermake(&[("", &paint), ("RT=1\x1b", rt)]));
    let file = write(&rt).into_bytes();
    assert_eq!(names(&file), ["g:default", r"g:RT=1\1B"]);
    assert_eq!(names(wrappers::bgfx(&rt)), ["fragment"]);

    let trimmed = dxtrim::trim(&file, &exporting("sky")).unwrap();
    assert!(*trimmed.bytes == *write(&dxtrim::trim(&rt, &exporting("sky")).unwrap().bytes).as_bytes());
    assert_eq!(trimmed.members[0].1.notes, [Note::NotNarrowed]);
    assert_eq!(trimmed.report.removed, trimmed.members[1].1.removed);
    assert!(dxtrim::trim(&file, &exporting("skyy")).unwrap_err().to_string().contains("did you mean 'sky'"));

    let explained = dxtrim::why(&file, "WoodMap,main", &Options::default()).unwrap();
    assert!(explained.iter().map(|one| one.member.as_ref().unwrap()).eq(&names(&file)));
    assert_eq!(dxtrim::why(&file, "nothing", &Options::default()).unwrap_err().kind(), ErrorKind::Name);
    assert_eq!(dxtrim::size(&file, &Options::default()).unwrap().total, rt.len() + paint.len());
}

#[test]
fn a_pack_sees_through_every_wrapper() {
    let bare = input(RT);
    let alone = pack::of(&[("a", &bare)], |_| {}).0.len();
    for (style, write) in STYLES {
        let file = write(&bare);
        let (bytes, report) = pack::of(&[("a", &file)], |_| {});
        assert!(dxtrim::Pack::open(&bytes).unwrap().get("a").unwrap() == file, "{style}");
        assert!(report.modelled_modules == 2 && bytes.len() < alone + 400, "{style}: {} for {alone}", bytes.len());
    }
}
