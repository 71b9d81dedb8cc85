//! What must be known of a language to find its identifiers.

/// Only reserved words are listed. A word that is special in some places only counts as an identifier.
#[derive(Debug)]
pub struct Language {
    pub name: &'static str,
    pub(super) syntax: Syntax,
    extensions: &'static str,
    keywords: &'static str,
}

/// A way of writing comments and literals.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    C,
    CSharp,
    Go,
    Java,
    JavaScript,
    Kotlin,
    Php,
    Python,
    Ruby,
    Rust,
    Swift,
}

impl Language {
    pub const ALL: &[Self] = &[
        Self {
            name: "c",
            syntax: Syntax::C,
            extensions: "c",
            keywords: "auto bool break case char const continue default do double else enum extern false float \
                for goto if inline int long register restrict return short signed sizeof static struct switch \
                true typedef union unsigned void volatile while _Alignas _Alignof _Atomic _Bool _Complex \
                _Generic _Noreturn _Static_assert _Thread_local",
        },
        Self {
            name: "cpp",
            syntax: Syntax::C,
            extensions: "cc cpp cxx c++ cu h hh hpp hxx inl ipp",
            keywords: "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t \
                char16_t char32_t class co_await co_return co_yield compl concept const const_cast consteval \
                constexpr constinit continue decltype default delete do double dynamic_cast else enum explicit \
                export extern false float for friend goto if inline int long mutable namespace new noexcept not \
                not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires \
                return short signed sizeof static static_assert static_cast struct switch template this \
                thread_local throw true try typedef typeid typename union unsigned using virtual void volatile \
                wchar_t while xor xor_eq",
        },
        Self {
            name: "csharp",
            syntax: Syntax::CSharp,
            extensions: "cs",
            keywords: "abstract as base bool break byte case catch char checked class const continue decimal \
                default delegate do double else enum event explicit extern false finally fixed float for foreach \
                goto if implicit in int interface internal is lock long namespace new null object operator out \
                override params private protected public readonly ref return sbyte sealed short sizeof \
                stackalloc static string struct switch this throw true try typeof uint ulong unchecked unsafe \
                ushort using virtual void volatile while",
        },
        Self {
            name: "go",
            syntax: Syntax::Go,
            extensions: "go",
            keywords: "break case chan const continue default defer else fallthrough for func go goto if import \
                interface map package range return select struct switch type var",
        },
        Self {
            name: "java",
            syntax: Syntax::Java,
            extensions: "java",
            keywords: "abstract assert boolean break byte case catch char class const continue default do double \
                else enum extends false final finally float for goto if implements import instanceof int \
                interface long native new null package private protected public return short static strictfp \
                super switch synchronized this throw throws transient true try void volatile while",
        },
        Self {
            name: "javascript",
            syntax: Syntax::JavaScript,
            extensions: "js cjs mjs jsx",
            keywords: ECMASCRIPT,
        },
        Self {
            name: "kotlin",
            syntax: Syntax::Kotlin,
            extensions: "kt kts",
            keywords: "as break class continue do else false for fun if in interface is null object package \
                return super this throw true try typealias typeof val var when while",
        },
        Self {
            name: "php",
            syntax: Syntax::Php,
            extensions: "php",
            keywords: "abstract and array as break callable case catch class clone const continue declare default \
                die do echo else elseif empty enddeclare endfor endforeach endif endswitch endwhile eval exit \
                extends final finally fn for foreach function global goto if implements include include_once \
                instanceof insteadof interface isset list match namespace new or print private protected public \
                readonly require require_once return static switch throw trait try unset use var while xor yield",
        },
        Self {
            name: "python",
            syntax: Syntax::Python,
            extensions: "py pyi",
            keywords: "False None True and as assert async await break class continue def del elif else except \
                finally for from global if import in is lambda nonlocal not or pass raise return try while with \
                yield",
        },
        Self {
            name: "ruby",
            syntax: Syntax::Ruby,
            extensions: "rb",
            keywords: "BEGIN END alias and begin break case class def do else elsif end ensure false for if in \
                module next nil not or redo rescue retry return self super then true undef unless until when \
                while yield",
        },
        Self {
            name: "rust",
            syntax: Syntax::Rust,
            extensions: "rs",
            keywords: "Self abstract as async await become box break const continue crate do dyn else enum extern \
                false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return \
                self static struct super trait true try type typeof unsafe unsized use virtual where while yield",
        },
        Self {
            name: "swift",
            syntax: Syntax::Swift,
            extensions: "swift",
            keywords: "Any Self as associatedtype break case catch class continue default defer deinit do else \
                enum extension fallthrough false fileprivate for func guard if import in init inout internal is \
                let nil operator private protocol public repeat rethrows return self static struct subscript \
                super switch throw throws true try typealias var where while",
        },
        Self {
            name: "typescript",
            syntax: Syntax::JavaScript,
            extensions: "ts cts mts tsx",
            keywords: ECMASCRIPT,
        },
    ];

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|language| language.name.eq_ignore_ascii_case(name))
    }

    pub(super) fn of_extension(extension: &str) -> Option<&'static Self> {
        Self::ALL
            .iter()
            .find(|it| it.extensions.split(' ').any(|known| known.eq_ignore_ascii_case(extension)))
    }

    pub(super) fn keywords(&self) -> impl Iterator<Item = &'static str> {
        self.keywords.split(' ')
    }

    pub(super) fn ignores_case(&self) -> bool {
        self.syntax == Syntax::Php
    }
}

/// With those of strict mode.
const ECMASCRIPT: &str = "await break case catch class const continue debugger default delete do else enum export \
    extends false finally for function if implements import in instanceof interface let new null package private \
    protected public return static super switch this throw true try typeof var void while with yield";
