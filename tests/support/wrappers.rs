//! Writes shaders as the tools that wrap them do. It shares no code with dxtrim.

pub type Style = fn(&[u8]) -> Vec<u8>;

/// Each writes one shader, and no listing.
pub const STYLES: [(&str, Style); 14] = [
    ("dxc", |bytes| dxc("g_main", bytes).into()),
    ("xxd", |bytes| xxd("main_dxil", bytes).into()),
    ("fidelityfx", |bytes| fidelityfx(bytes).into()),
    ("fxc", |bytes| {
        format!(
            "const BYTE g_main[] =\n{{\n    {}\n}};\n",
            rows(bytes, 6, ", ", ", \n    ", |byte| format!("{byte:3}"))
        )
        .into()
    }),
    ("columns", |bytes| columns(bytes).into()),
    ("words", |bytes| words("main_code", bytes).into()),
    ("one line", |bytes| {
        let numbers = rows(bytes, usize::MAX, ",", "", |byte| format!("0X{byte:X}u"));
        format!("namespace a {{ constexpr std::array<std::uint8_t, {}> kMain{{{{{numbers}}}}}; }}", bytes.len()).into()
    }),
    ("leading commas", |bytes| {
        let (numbers, size) = (rows(bytes, 5, " , ", "\n\t, ", hex), bytes.len());
        format!("// {size} bytes\n#define MAIN_BYTES ({size:#x}u)\nalignas(4) const char main_[MAIN_BYTES] = {{ {numbers} }};\n").into()
    }),
    ("bgfx", |bytes| bgfx(bytes)),
    ("bgfx header", |bytes| (bgfx_header("fs_glsl", &bgfx(GLSL)) + &bgfx_header("fs_dxil", &bgfx(bytes))).into()),
    ("shadermake", |bytes| shadermake(&[("A=0", SPIR_V), ("A=1", bytes)])),
    ("shadermake header", |bytes| shadermake_header("g_main", &shadermake(&[("A=1", bytes), ("A=2", SPIR_V)])).into()),
    ("utf-16", |bytes| {
        format!("\u{feff}// größe\r\n{}", dxc("g_main", bytes)).encode_utf16().flat_map(u16::to_le_bytes).collect()
    }),
    ("utf-16be", |bytes| format!("\u{feff}{}", xxd("main", bytes)).encode_utf16().flat_map(u16::to_be_bytes).collect()),
];

pub const LISTING: &str = "#if 0\r\n;\r\n; shader hash: 0\r\n;\r\ntarget triple = \"dxil-ms-dx\"\r\n\r\n@WoodMap = external global i32\r\n\r\n#endif\r\n";
pub const GLSL: &[u8] = b"void main() { gl_FragColor = vec4(1.0); }\n";
pub const SPIR_V: &[u8] = b"\x03\x02\x23\x07\x00\x00\x01\x00\x0b\x00\x08\x00\x06\x00\x00\x00\x00\x00\x00\x00";

pub fn hex(byte: &u8) -> String {
    format!("{byte:#04x}")
}

pub fn rows<T>(items: &[T], count: usize, separator: &str, line_break: &str, spell: impl Fn(&T) -> String) -> String {
    let row = |row: &[T]| row.iter().map(&spell).collect::<Vec<_>>().join(separator);
    items.chunks(count).map(row).collect::<Vec<_>>().join(line_break)
}

/// What follows the listing.
pub fn dxc(name: &str, bytes: &[u8]) -> String {
    format!("\r\nconst unsigned char {name}[] = {{\r\n  {}\r\n}};\r\n", rows(bytes, 12, ", ", ",\r\n  ", hex))
}

pub fn xxd(name: &str, bytes: &[u8]) -> String {
    let numbers = rows(bytes, 12, ", ", ",\n  ", hex);
    format!("unsigned char {name}[] = {{\n  {numbers}\n}};\nunsigned int {name}_len = {};\n", bytes.len())
}

pub fn fidelityfx(bytes: &[u8]) -> String {
    let name = "g_pass_0123456789abcdef0123456789abcdef";
    format!(
        "// {name}.h.\n\nstatic const char* {name}_Names[] = {{  \"cb\", }};\nstatic const uint32_t {name}_Bindings[] = {{  0, }};\n\n\
         static const uint32_t {name}_size = {};\n\nstatic const unsigned char {name}_data[] = {{\n{}\n}};\n\n",
        bytes.len(),
        rows(bytes, 16, ",", ",\n", hex)
    )
}

/// As clang-format lays decimal numbers out.
fn columns(bytes: &[u8]) -> String {
    let padded = rows(bytes, 15, " ", "\n", |byte| format!("{:4}", format!("{byte},")));
    let lines: Vec<&str> = padded.lines().map(str::trim_end).collect();
    format!("const std::vector<uint8_t> main_code = {{\n    {}\n}};\n", lines.join("\n    "))
}

pub fn words(name: &str, bytes: &[u8]) -> String {
    let words: Vec<u32> =
        bytes.chunks(4).map(|word| word.iter().rfold(0, |sum, &byte| sum << 8 | u32::from(byte))).collect();
    let (numbers, count) = (rows(&words, 8, ", ", ",\n    ", |word| format!("{word:#010x}")), words.len());
    format!(
        "static const DWORD {name}[{count}] =\n{{\n    {numbers},\n}};\n#ifdef __GNUC__\n#define UNUSED __attribute__((unused))\n#endif\n\
         UNUSED static const D3D12_SHADER_BYTECODE {name}_blob = {{ {name}, sizeof({name}) }};\nenum {{ {name}_size = {} }};\n",
        4 * count
    )
}

pub fn bgfx(code: &[u8]) -> Vec<u8> {
    let uniform = b"\x07u_color\x12\x01\x00\x00\x01\x00\x00\x00\x00\x00";
    let size = (code.len() as u32).to_le_bytes();
    [&b"FSH\x0b\x01\x02\x03\x04\x00\x00\x00\x00\x01\x00"[..], uniform, &size, code, b"\x00\x01\x05\x00\x10\x00"]
        .concat()
}

pub fn bgfx_header(name: &str, bytes: &[u8]) -> String {
    let row = |row: &[u8]| {
        let numbers: String = row.iter().map(|byte| hex(byte) + ", ").collect();
        let shown = |&byte: &u8| if matches!(byte, b' '..=b'~') && byte != b'\\' { byte as char } else { '.' };
        format!("\t{numbers:96}// {}\n", row.iter().map(shown).collect::<String>())
    };
    format!(
        "static const uint8_t {name}[{}] =\n{{\n{}}};\n",
        bytes.len(),
        bytes.chunks(16).map(row).collect::<String>()
    )
}

pub fn shadermake(permutations: &[(&str, &[u8])]) -> Vec<u8> {
    let mut blob = b"NVSP".to_vec();
    for (key, data) in permutations {
        blob.extend([key.len(), data.len()].map(|size| (size as u32).to_le_bytes()).as_flattened());
        blob.extend([key.as_bytes(), data].concat());
    }
    blob
}

pub fn shadermake_header(name: &str, bytes: &[u8]) -> String {
    let mut lines: Vec<String> = Vec::new();
    for byte in bytes {
        match lines.last_mut().filter(|line| line.len() <= 128) {
            Some(line) => *line += &format!("{byte},"),
            None => lines.push(format!("{byte},")),
        }
    }
    format!("// {{}}\nconst uint8_t {name}[] = {{\n    {}\n}};\n", lines.join("\n    "))
}
