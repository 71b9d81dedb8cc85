//! The public items of `stepwatch-inputs`. Its own `tests/promises.rs` holds its seeded output.

use std::fs;
use std::path::Path;

use quote::ToTokens;
use syn::{Attribute, FnArg, ImplItem, Item, Signature, Visibility};

use super::snapshot::{Lines, assert_kept};
use super::variables::files_in;

#[test]
fn the_api_of_stepwatch_inputs_stays() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../stepwatch-inputs/src");
    let items = |file: &Path| syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap().items;
    let mut exported = Lines::new();
    for item in items(&source.join("lib.rs")) {
        match item {
            Item::Use(it) if is_public(&it.vis) => {
                let tree = text(&it.tree).replace(['{', '}'], "");
                exported.extend(
                    tree.split(',').map(|path| path.trim().rsplit([':', ' ']).next().unwrap().into()),
                );
            }
            other => assert!(!text(&other).contains("pub "), "only `pub use` is understood in lib.rs"),
        }
    }
    let all = files_in(&source).into_iter().flat_map(|file| items(&file));
    let described = all.flat_map(|item| describe(&item)).filter(|(name, _)| exported.contains(name));
    let lines: Lines = described.map(|(name, fact)| format!("{name}: {fact}")).collect();
    let undescribed: Vec<_> =
        exported.iter().filter(|name| !lines.iter().any(|it| it.starts_with(&format!("{name}: ")))).collect();
    assert!(undescribed.is_empty(), "teach `describe` the kind of {undescribed:?}");
    assert_kept("inputs-api", &lines);
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

/// Spaced much as in the source.
fn text(tokens: &impl ToTokens) -> String {
    let tight = [
        (" <", "<"),
        ("< ", "<"),
        (" >", ">"),
        ("& ", "&"),
        (" :", ":"),
        (":: ", "::"),
        (" ,", ","),
        (" (", "("),
    ];
    let spaced = tokens.to_token_stream().to_string();
    tight
        .iter()
        .fold(spaced, |text, (loose, tight)| text.replace(loose, tight))
        .replace("=(", "= (")
        .replace(",)", ")")
}

/// Each fact comes with the name of the type or the function that it is of.
fn describe(item: &Item) -> Vec<(String, String)> {
    let (name, facts): (String, Vec<String>) = match item {
        Item::Struct(it) if is_public(&it.vis) => {
            let fields = it.fields.iter().filter(|field| is_public(&field.vis));
            let fields = fields.map(|field| format!("field {}: {}", text(&field.ident), text(&field.ty)));
            (
                text(&it.ident),
                [format!("struct{}", text(&it.generics))]
                    .into_iter()
                    .chain(derived(&it.attrs))
                    .chain(fields)
                    .collect(),
            )
        }
        Item::Enum(it) if is_public(&it.vis) => {
            let is_open = it.attrs.iter().any(|it| it.path().is_ident("non_exhaustive"));
            // A new variant breaks a match on an enum that is not open.
            let head =
                if is_open { "non-exhaustive enum".into() } else { format!("enum of {}", it.variants.len()) };
            let variants = it.variants.iter().map(|it| format!("variant {}{}", it.ident, text(&it.fields)));
            (text(&it.ident), [head].into_iter().chain(derived(&it.attrs)).chain(variants).collect())
        }
        Item::Fn(it) if is_public(&it.vis) => (text(&it.sig.ident), vec![signature(&it.sig)]),
        Item::Impl(it) => {
            let bounds = format!("impl{}{}", text(&it.generics), text(&it.generics.where_clause));
            let head = it
                .trait_
                .as_ref()
                .map(|(_, path, _)| format!("{bounds} {}", text(path).trim_start_matches("fmt::")));
            let members = it.items.iter().filter_map(|member| match member {
                ImplItem::Fn(it) if is_public(&it.vis) => Some(signature(&it.sig)),
                ImplItem::Const(it) if is_public(&it.vis) => {
                    Some(format!("const {}: {}", it.ident, text(&it.ty)))
                }
                ImplItem::Type(it) => Some(format!("type {} = {}", it.ident, text(&it.ty))),
                _ => None,
            });
            let members =
                members.map(|member| format!("{} {{ {member} }}", head.as_ref().unwrap_or(&bounds)));
            (text(&it.self_ty).split('<').next().unwrap().into(), members.chain(head.clone()).collect())
        }
        _ => Default::default(),
    };
    facts.into_iter().map(|fact| (name.clone(), fact)).collect()
}

fn derived(attributes: &[Attribute]) -> Vec<String> {
    let lists = attributes.iter().filter(|it| it.path().is_ident("derive"));
    let names: Vec<_> = lists.map(|it| text(&it.meta.require_list().unwrap().tokens)).collect();
    names.iter().flat_map(|it| it.split(", ")).map(|name| format!("impl {name}")).collect()
}

/// Without the names of its parameters, which no caller sees.
fn signature(signature: &Signature) -> String {
    let Signature { constness, ident, generics, inputs, output, .. } = signature;
    let types = inputs.iter().map(|input| match input {
        FnArg::Receiver(it) => text(&it.ty),
        FnArg::Typed(it) => text(&it.ty),
    });
    let head =
        format!("{} fn {ident}{}({})", text(constness), text(generics), types.collect::<Vec<_>>().join(", "));
    format!("{head} {} {}", text(output), text(&generics.where_clause)).trim().into()
}
