//! Traces written from the specification, in the forms that no runtime at hand writes.

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Form {
    pub version: u32,
    pub is_compressed: bool,
}

#[derive(Debug, Clone)]
pub struct Event {
    pub thread: u64,
    pub microseconds: u64,
    /// In the runtime's manifest. It is also the id of its metadata.
    pub number: u32,
    pub payload: Vec<u8>,
    /// It takes a sequence number, but is not written.
    pub is_lost: bool,
}

const PROVIDER: &str = "Microsoft-Windows-DotNETRuntime";

/// Each thread's events fill a block, so that the file is far from the order of time. In version 6, threads
/// from 100 on are of another process.
pub fn trace(form: Form, events: &[Event]) -> Vec<u8> {
    let mut file = File { form, bytes: b"Nettrace".into() };
    let clock = [&[0; 24][..], &1_000_000u64.to_le_bytes(), &words(&[8])].concat();
    let mut threads: Vec<u64> = events.iter().map(|event| event.thread).collect();
    threads.sort_unstable();
    threads.dedup();
    let numbers = [1, 2, 3, 4, 8, 9];
    if form.version == 6 {
        file.bytes.extend(words(&[0, 6, 0]));
        file.block(1, "", &[clock, words(&[0])].concat());
        let row = |number| {
            sized(&[&[number, PROVIDER.len() as u8], PROVIDER.as_bytes(), &[number, 0, 0, 0, 0, 0]].concat())
        };
        file.block(3, "", &[sized(b"spare"), numbers.into_iter().flat_map(row).collect()].concat());
        let row =
            |&thread: &u64| sized(&[varint(thread), vec![1, 1, b't', 2], varint(1 + thread / 100)].concat());
        file.block(6, "", &threads.iter().flat_map(row).collect::<Vec<_>>());
        file.block(99, "", b"a kind of block from the future");
    } else {
        file.bytes.extend(b"\x14\0\0\0!FastSerialization.1");
        file.object("Trace", form.version);
        file.bytes.extend([clock, words(&[1, 2, 0]), vec![6]].concat());
        let name: Vec<u8> = PROVIDER.bytes().flat_map(|byte| [byte, 0]).collect();
        let row = |number: u8| {
            let payload =
                [&words(&[number.into()])[..], &name, &[0, 0], &words(&[number.into()]), &[0; 22]].concat();
            Event { thread: 0, microseconds: 0, number: 0, payload, is_lost: false }
        };
        file.block(3, "MetadataBlock", &rows(form, numbers.map(row).iter()));
    }
    let mut point =
        [vec![0; if form.version == 6 { 12 } else { 8 }], words(&[threads.len() as u32])].concat();
    for thread in threads {
        let own = events.iter().filter(|event| event.thread == thread);
        file.block(2, "EventBlock", &rows(form, own.clone()));
        point.extend(match form.version {
            6 => [varint(thread), varint(own.count() as u64)].concat(),
            _ => words(&[thread as u32, 0, own.count() as u32]),
        });
    }
    file.block(4, "SPBlock", &point);
    file.bytes.extend(if form.version == 6 { vec![0; 4] } else { vec![1] });
    file.bytes
}

struct File {
    form: Form,
    bytes: Vec<u8>,
}

impl File {
    fn object(&mut self, name: &str, version: u32) {
        let fields = words(&[version, version.min(4), name.len() as u32]);
        self.bytes.extend([&[5, 5, 1], &fields[..], name.as_bytes(), &[6]].concat());
    }

    fn block(&mut self, kind: u32, name: &str, content: &[u8]) {
        if self.form.version == 6 {
            self.bytes.extend([&words(&[kind << 24 | content.len() as u32])[..], content].concat());
        } else {
            self.object(name, 2);
            self.bytes.extend(words(&[content.len() as u32]));
            self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
            self.bytes.extend([content, &[6]].concat());
        }
    }
}

fn rows<'a>(form: Form, events: impl Iterator<Item = &'a Event>) -> Vec<u8> {
    let mut bytes = [&[20, 0, form.is_compressed.into(), 0][..], &[0; 16]].concat();
    let (mut last_sequence, mut last_time) = (0, 0);
    for (sequence, event) in (1..).zip(events).filter(|(_, event)| !event.is_lost) {
        let Event { thread, microseconds, number, payload, .. } = event.clone();
        let size = payload.len() as u32;
        if form.is_compressed {
            let skipped = u64::from(sequence - last_sequence - 1);
            let fields = [number.into(), skipped, thread, 0, thread, 7, microseconds - last_time];
            let labels = if form.version == 6 { vec![3] } else { vec![0; 16] };
            bytes.extend(
                [vec![0b1001_1111], fields.map(varint).concat(), labels, varint(size.into()), payload]
                    .concat(),
            );
        } else {
            let fields = [
                number | 1 << 31,
                sequence,
                thread as u32,
                0,
                thread as u32,
                0,
                0,
                0,
                microseconds as u32,
                0,
            ];
            let row =
                [words(&fields), vec![0; if form.version == 6 { 4 } else { 32 }], words(&[size]), payload]
                    .concat();
            bytes.extend([words(&[row.len() as u32]), row].concat());
            bytes.resize(bytes.len().next_multiple_of(if form.version == 6 { 1 } else { 4 }), 0);
        }
        (last_sequence, last_time) = (sequence, microseconds);
    }
    bytes
}

pub fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn sized(content: &[u8]) -> Vec<u8> {
    [&(content.len() as u16).to_le_bytes(), content].concat()
}

fn varint(value: u64) -> Vec<u8> {
    if value < 0x80 { vec![value as u8] } else { [vec![value as u8 | 0x80], varint(value >> 7)].concat() }
}
