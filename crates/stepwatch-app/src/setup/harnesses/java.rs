//! JMH, built by Maven as its archetype is, or by Gradle's plugin.

use super::{Found, between, without_comments};
use crate::setup::recipe::{Recipe, Toolchain, quoted, shell, words};
use crate::setup::tree::{Tree, folder_of};

pub(super) fn jmh(tree: &Tree) -> Found {
    let (file, recipe) = maven(tree).or_else(|| gradle(tree))?;
    Some((file, Recipe { runs: Some(1), toolchain: Toolchain::Java, ..recipe }))
}

fn maven(tree: &Tree) -> Found {
    let xml = |path: &str| without_comments(&tree.text(path), "<!--", "-->");
    let poms: Vec<&str> = tree.named(|name| name == "pom.xml").collect();
    // A parent may name the version for its modules. The one that makes a program names its main class.
    let file = *poms.iter().find(|path| xml(path).contains("org.openjdk.jmh.Main"))?;
    let top = poms.iter().find(|path| file.starts_with(folder_of(path)))?;
    let text = xml(file);
    let name = ["<uberjar.name>", "<finalName>"].into_iter().find_map(|tag| between(&text, tag, "<"));
    let name = name.filter(|name| !name.contains('$')).unwrap_or("benchmarks").trim();
    let recipe = Recipe {
        build: words([&["mvn", "--batch-mode", "--quiet", "--file", top, "-DskipTests", "package"][..]]),
        measure: words([&["java", "-jar", &format!("{}target/{name}.jar", folder_of(file)), "{filter}"][..]]),
        ..Recipe::default()
    };
    Some((file.into(), recipe))
}

fn gradle(tree: &Tree) -> Found {
    let mut scripts = tree.named(|name| matches!(name, "build.gradle" | "build.gradle.kts"));
    let file = scripts.find(|path| tree.text(path).contains("me.champeau.jmh"))?;
    let wrapper = tree.nearest(file, "gradlew")?;
    let folder = format!("./{}", folder_of(file));
    let recipe = Recipe {
        build: words([&[&*format!("./{wrapper}"), "--no-daemon", "--project-dir", &folder, "jmhJar"][..]]),
        measure: shell(format!(r#"java -jar {}build/libs/*-jmh.jar "$STEPWATCH_FILTER""#, quoted(&folder))),
        ..Recipe::default()
    };
    Some((file.into(), recipe))
}
