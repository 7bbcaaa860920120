//! Block IDs and record codes, as plain numbers so that an unknown one can still be held and named.

// The layouts that LLVM has deprecated are the ones that DXIL uses.
#![allow(deprecated)]

/// Defines a module of codes taken from one of `llvm-bitcode`'s enums, then those that the crate lacks.
macro_rules! codes {
    ($module:ident from $source:ident { $($name:ident = $variant:ident),* } $(and { $($extra:ident = $value:literal),* })?) => {
        pub(crate) mod $module {
            use llvm_bitcode::schema::blocks::$source;

            $(pub const $name: u32 = $source::$variant as u32;)*
            $($(pub const $extra: u32 = $value;)*)?

            pub(crate) fn name(code: u32) -> Option<&'static str> {
                match code {
                    $($name => Some(stringify!($name)),)*
                    $($($extra => Some(stringify!($extra)),)*)?
                    _ => None,
                }
            }
        }
    };
}

codes!(block from BlockId {
    MODULE = Module, ATTRIBUTE_LISTS = ParamAttr, ATTRIBUTE_GROUPS = ParamAttrGroup, CONSTANTS = Constants,
    FUNCTION = Function, IDENTIFICATION = Identification, VALUE_NAMES = ValueSymtab, METADATA = Metadata,
    ATTACHMENTS = MetadataAttachment, TYPES = Type, USE_LISTS = Uselist, SUMMARY = GlobalvalSummary,
    BUNDLE_TAGS = OperandBundleTags, METADATA_KINDS = MetadataKind, STRTAB = Strtab,
    FULL_LTO_SUMMARY = FullLtoGlobalvalSummary, SYMTAB = Symtab, SYNC_SCOPES = SyncScopeNames
});

codes!(identification from IdentificationCode { PRODUCER = String });

codes!(module from ModuleCode {
    VERSION = Version, TRIPLE = Triple, DATA_LAYOUT = Datalayout, ASM = Asm, SECTION_NAME = SectionName,
    DEPENDENT_LIBRARY = Deplib, VARIABLE = GlobalVar, FUNCTION = Function, ALIAS_OLD = AliasOld, GC_NAME = GCName,
    COMDAT = Comdat, VST_OFFSET = VstOffset, ALIAS = Alias, METADATA_COUNT = MetadataValuesUnused,
    SOURCE_FILENAME = SourceFilename, HASH = Hash, IFUNC = Ifunc, ASM_PROPERTY = AsmProperty, GUID_LIST = GuidList
});

codes!(attribute from AttributeCode { LIST_OLD = EntryOld, LIST = Entry, GROUP = GroupEntry });

codes!(value_name from ValueSymtabCode { VALUE = Entry, BASIC_BLOCK = BbEntry, FUNCTION = FnEntry });

codes!(types from TypeCode {
    COUNT = NumEntry, VOID = Void, FLOAT = Float, DOUBLE = Double, LABEL = Label, OPAQUE = Opaque, INTEGER = Integer,
    POINTER = Pointer, FUNCTION_OLD = FunctionOld, HALF = Half, ARRAY = Array, VECTOR = Vector, X86_FP80 = X86Fp80,
    FP128 = Fp128, PPC_FP128 = PpcFp128, METADATA = Metadata, X86_MMX = X86Mmx, LITERAL_STRUCT = StructAnon,
    STRUCT_NAME = StructName, NAMED_STRUCT = StructNamed, FUNCTION = Function, TOKEN = Token, BFLOAT = BFloat,
    X86_AMX = X86Amx, OPAQUE_POINTER = OpaquePointer, TARGET = TargetType
} and { BYTE = 27 });

codes!(constant from ConstantsCodes {
    SET_TYPE = Settype, NULL = Null, UNDEF = Undef, INTEGER = Integer, WIDE_INTEGER = WideInteger, FLOAT = Float,
    AGGREGATE = Aggregate, STRING = String, C_STRING = CString, BINOP = BinOp, CAST = Cast, GEP_OLD = GepOld,
    SELECT = Select, EXTRACT_ELEMENT = ExtractElt, INSERT_ELEMENT = InsertElt, SHUFFLE = ShuffleVec, COMPARE = Cmp,
    INLINE_ASM_OLD = InlineasmOld, WIDENING_SHUFFLE = ShufVecEx, INBOUNDS_GEP = InboundsGep,
    BLOCK_ADDRESS = BlockAddress, DATA = Data, INLINE_ASM_OLD2 = InlineAsmOld2,
    GEP_WITH_INDEX = GepWithInrangeIndexOld, UNOP = UnOp, POISON = Poison, DSO_LOCAL_EQUIVALENT = DsoLocalEquivalent,
    INLINE_ASM_OLD3 = InlineAsmOld3, NO_CFI = NoCfiValue, INLINE_ASM = InlineAsm, GEP_WITH_RANGE = GepWithInrange,
    GEP = Gep, PTRAUTH = PtrAuth
} and { PTRAUTH2 = 34, BYTE = 35, WIDE_BYTE = 36 });

codes!(metadata from MetadataCode {
    STRING = StringOld, VALUE = Value, NODE = Node, NAME = Name, DISTINCT_NODE = DistinctNode, KIND = Kind,
    LOCATION = Location, NODE_OLD = OldNode, FUNCTION_NODE_OLD = OldFnNode, NAMED_NODE = NamedNode,
    ATTACHMENT = Attachment, GENERIC_DEBUG = GenericDebug, SUBRANGE = Subrange, ENUMERATOR = Enumerator,
    BASIC_TYPE = BasicType, FILE = File, DERIVED_TYPE = DerivedType, COMPOSITE_TYPE = CompositeType,
    SUBROUTINE_TYPE = SubroutineType, COMPILE_UNIT = CompileUnit, SUBPROGRAM = Subprogram,
    LEXICAL_BLOCK = LexicalBlock, LEXICAL_BLOCK_FILE = LexicalBlockFile, NAMESPACE = Namespace,
    TEMPLATE_TYPE = TemplateType, TEMPLATE_VALUE = TemplateValue, GLOBAL_VARIABLE = GlobalVar,
    LOCAL_VARIABLE = LocalVar, EXPRESSION = Expression, OBJC_PROPERTY = ObjcProperty,
    IMPORTED_ENTITY = ImportedEntity, MODULE = Module, MACRO = Macro, MACRO_FILE = MacroFile, STRINGS = Strings,
    GLOBAL_ATTACHMENT = GlobalDeclAttachment, VARIABLE_EXPRESSION = GlobalVarExpr, INDEX_OFFSET = IndexOffset,
    INDEX = Index, LABEL = Label, STRING_TYPE = StringType, COMMON_BLOCK = CommonBlock,
    GENERIC_SUBRANGE = GenericSubrange, ARGUMENT_LIST = ArgList, ASSIGN_ID = AssignId
} and { SUBRANGE_TYPE = 48, FIXED_POINT_TYPE = 49 });

codes!(instruction from FunctionCode {
    DECLARE_BLOCKS = DeclareBlocks, BINOP = BinOp, CAST = Cast, GEP_OLD = GepOld, SELECT_OLD = SelectOld,
    EXTRACT_ELEMENT = ExtractElt, INSERT_ELEMENT = InsertElt, SHUFFLE = ShuffleVec, COMPARE_OLD = Cmp, RETURN = Ret,
    BRANCH = Br, SWITCH = Switch, INVOKE = Invoke, UNREACHABLE = Unreachable, PHI = Phi, ALLOCA = Alloca, LOAD = Load,
    VA_ARG = VaArg, STORE_OLD = StoreOld, EXTRACT_VALUE = ExtractVal, INSERT_VALUE = InsertVal, COMPARE = Cmp2,
    SELECT = Vselect, INBOUNDS_GEP_OLD = InboundsGepOld, INDIRECT_BRANCH = IndirectBr, DEBUG_LOC_AGAIN = DebugLocAgain,
    CALL = Call, DEBUG_LOC = DebugLoc, FENCE = Fence, CMPXCHG_OLD = CmpXchgOld, ATOMICRMW_OLD = AtomicRmwOld,
    RESUME = Resume, LANDING_PAD_OLD = LandingPadOld, ATOMIC_LOAD = LoadAtomic, ATOMIC_STORE_OLD = StoreAtomicOld,
    GEP = Gep, STORE = Store, ATOMIC_STORE = StoreAtomic, CMPXCHG = AtomicCmpXchg, LANDING_PAD = LandingPad,
    CLEANUP_RETURN = CleanupRet, CATCH_RETURN = CatchRet, CATCH_PAD = CatchPad, CLEANUP_PAD = CleanupPad,
    CATCH_SWITCH = CatchSwitch, OPERAND_BUNDLE = OperandBundle, UNOP = UnOp, CALL_BRANCH = CallBr, FREEZE = Freeze,
    ATOMICRMW = AtomicRmw, BLOCK_ADDRESS_USERS = BlockaddrUsers, DEBUG_VALUE = DebugRecordValue,
    DEBUG_DECLARE = DebugRecordDeclare, DEBUG_ASSIGN = DebugRecordAssign, DEBUG_SIMPLE_VALUE = DebugRecordValueSimple,
    DEBUG_LABEL = DebugRecordLabel
} and { DEBUG_DECLARE_VALUE = 66 });

codes!(summary from GlobalValueSummaryCode {
    FUNCTION = PerModule, PROFILED_FUNCTION = PerModuleProfile, VARIABLE = PerModuleGlobalvarInitRefs, ALIAS = Alias,
    VERSION = Version, TYPE_TESTS = TypeTests, CHECKED_CONSTANT_CALL = TypeCheckedLoadConstVCall,
    VALUE_GUID = ValueGuid, WEIGHTED_FUNCTION = PerModuleRelBf, FLAGS = Flags, COMPATIBLE_TABLES = TypeIdMetadata,
    VIRTUAL_TABLE = PerModuleVtableGlobalvarInitRefs, BLOCK_COUNT = BlockCount, PARAMETER_ACCESS = ParamAccess,
    CALL_SITE = PerModuleCallsiteInfo, ALLOCATION = PerModuleAllocInfo, STACK_IDS = StackIds
} and { ALLOCATION_CONTEXTS = 31, CONTEXT_TREE = 32 });

/// The code of the only kind of record in the STRTAB, bundle tag and sync scope blocks.
pub(crate) const SOLE_RECORD: u32 = 1;

/// A block as messages name it.
pub(crate) fn describe_block(id: u32) -> String {
    block::name(id).map_or_else(|| format!("block {id}"), |name| format!("the {name} block"))
}

/// A record as messages name it.
pub(crate) fn describe_record(block_id: u32, code: u32) -> String {
    let name = match block_id {
        block::IDENTIFICATION => identification::name(code),
        block::MODULE => module::name(code),
        block::ATTRIBUTE_LISTS | block::ATTRIBUTE_GROUPS => attribute::name(code),
        block::VALUE_NAMES => value_name::name(code),
        block::TYPES => types::name(code),
        block::CONSTANTS => constant::name(code),
        block::METADATA | block::METADATA_KINDS | block::ATTACHMENTS => metadata::name(code),
        block::FUNCTION => instruction::name(code),
        block::SUMMARY | block::FULL_LTO_SUMMARY => summary::name(code),
        _ => None,
    };
    let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
    format!("record {code}{name} in {}", describe_block(block_id))
}
