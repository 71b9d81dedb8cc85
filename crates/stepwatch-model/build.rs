fn main() -> std::io::Result<()> {
    stepwatch_source_hash::write()
}
