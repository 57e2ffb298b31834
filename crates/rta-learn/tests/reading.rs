//! Samples and event logs as people save them.

use rta_learn::{MAX_SYMBOLS, ReadOptions, Sample};

const LOG: &str = "case,event,delay,label\nx,a,0,1\ny,b,0,0\nx,b,1.5,1\n";

type Strings = Vec<(Option<bool>, Vec<(String, f64)>)>;

fn strings(text: &str, options: &ReadOptions) -> Strings {
    let sample = Sample::parse(text, options).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    let symbols: Vec<_> = sample.symbols().collect();
    let named = |event: &rta_learn::Event| (symbols[event.symbol as usize].to_owned(), event.delay);
    sample.examples().map(|example| (example.label, example.events.iter().map(named).collect())).collect()
}

#[test]
fn every_spelling_gives_the_same_strings() {
    let plain = ReadOptions::default();
    let expected =
        vec![(Some(true), vec![("a".into(), 0.0), ("b".into(), 1.5)]), (Some(false), vec![("b".into(), 0.0)])];
    for text in [
        LOG,
        "2 2\n1 2 a\u{a0}0 b 1.5\n0 1 b 0",
        "\u{feff}My sample\r\n\r\n2\t2\r\n1 2  a 0 b 15e-1 \r\n\r\n# note\r\n0 1 b 0\r\n",
        "Event, by case;;;\r\r\"Label\";Case ID;ACTIVITY;Delay\rYes;x;\"a\";0\r;;;\r no ;y;b;0\r;x;b;1,5\r",
        "case\tevent\ttime\tlabel\nx\ta\t1700000000.1\ttrue\ny\tb\t-3\tfalse\nx\tb\t1700000001.6\n",
        "case|event|timestamp|label\nx|a|2024-03-31T01:59:59+01:00|1\ny|b|2024-01-01|0\nx|b|2024-03-31 01:00:00.5Z|1",
    ] {
        assert_eq!(strings(text, &plain), expected, "{text:?}");
    }
    let options = ReadOptions {
        case_column: Some("Job".into()),
        timestamp_column: Some("when".into()),
        label_column: Some("result".into()),
        positive: Some("ok".into()),
        time_format: Some("%d/%m/%Y %H:%M:%S%.f".into()),
        ..plain
    };
    let text =
        "job,event,when,result\nx,a,31/01/2024 23:59:59,OK\ny,b,01/02/2024 00:00:00,late\nx,b,01/02/2024 00:00:00.5,ok";
    assert_eq!(strings(text, &options), expected);
}

#[test]
fn options_hold_for_both_formats() {
    let options = ReadOptions { positive: Some("0".into()), untimed: true, ..ReadOptions::default() };
    for text in ["1 1\n0 1 a 3", "case;event;delay;label;Date, time\nx;a;3;0;"] {
        assert_eq!(strings(text, &options), [(Some(true), vec![("a".into(), 0.0)])]);
        assert!(Sample::parse(text, &ReadOptions { positive: Some("typo".into()), ..options.clone() }).is_err());
        assert_eq!(strings(text, &ReadOptions { unlabelled: true, ..options.clone() })[0].0, None);
    }
    for (pattern, first, second) in [("%H:%M:%S", "09:00:00", "09:00:07"), ("%s", "100", "107")] {
        let options = ReadOptions { time_format: Some(pattern.into()), ..ReadOptions::default() };
        assert_eq!(strings(&format!("case,event,time\nx,a,{first}\nx,a,{second}"), &options)[0].1[1].1, 7.0);
    }
}

#[test]
fn abbadingo_strings_have_no_delays_and_may_be_empty_or_unlabelled() {
    let expected = vec![(Some(true), vec![]), (None, vec![("0".into(), 0.0), ("1".into(), 0.0)])];
    assert_eq!(strings("2 2\n1 0\n-1 2 0 1\n", &ReadOptions::default()), expected);
}

#[test]
fn a_fault_is_named_with_its_line() {
    let times = "case,event,timestamp\nx,a,2024-01-02 10:00\n";
    for (text, expected) in [
        ("1 1\n\n1 1 a -2".to_owned(), "line 3: the delay \"-2\" is negative"),
        ("1 1\n1 1 a NaN".into(), "line 2: the delay \"NaN\" is not"),
        ("2 1\n1 1 a 2\n1 2 a a".into(), "line 3: the length promises 2 symbols with delays"),
        ("1 1\n1 18446744073709551615 a 2".into(), "line 2: the length promises"),
        ("3 1\n1 1 a 2".into(), "line 1: the header counts 3 strings, but 1 follow"),
        ("99999999999 2\n".into(), "line 1: a sample holds at most"),
        ("1 1\n1 2 a b".into(), "line 2: there are more symbols"),
        ("1 1\n2 1 a".into(), "line 2: the label \"2\""),
        (format!("title\n{LOG}\n\nz,\"a\nb\",1,1\nz,a,-1,1").replace('\n', "\r\n"), "line 10: the delay \"-1\""),
        (format!("{LOG}x,a,1,0"), "line 5: the case has the opposite label on line 2"),
        (format!("{LOG}x,a"), "line 5: the row has no delay"),
        (format!("{LOG}x,a,1,1,5"), "line 5: the row has 5 cells"),
        ("case,event,delay\nx,a,\"1,250\"".into(), "line 2: the comma in \"1,250\" is ambiguous"),
        ("case;event;delay\nx;a;1.250\nx;a;2,5".into(), "line 3: the times have both points and commas"),
        (
            "case,event,delay,note\n1,a,0,\"big\n2,a,5,\n3,a,1,5\" nail\n4,a,7,\n".into(),
            "line 2: a quote is never closed",
        ),
        ("case,event,timestamp\nx,a,20240531095959".into(), "line 2: the timestamps may be dates"),
        ("case,event,timestamp\nx,a,202405310959".into(), "line 2: the timestamps may be dates"),
        ("case,event,timestamp\nx,a,20240131\nx,a,20240201".into(), "line 2: the timestamps may be dates"),
        (format!("{times}x,a,2025-03-30T03:00[Europe/Paris]"), "line 3: the timestamp"),
        (format!("{LOG}z,a,1,-1"), "line 5: the label \"-1\""),
        ("delay,case,event\n1,x,\"a\n2,x,b\n".into(), "line 2: a quote is never closed"),
        (format!("{times}x,a,2024-01-02 09:00"), "line 3: the delay is negative"),
        (format!("{times}x,a,2024-01-02 11:00Z"), "line 3: the timestamp is of another kind"),
        (format!("{times}x,a,01/02/2024"), "line 3: the timestamp \"01/02/2024\" is neither"),
        ("case,event,start\n".into(), "line 1: the header has no timestamp column"),
        ("case,event,delay,Delay\n".into(), "line 1: two columns are called"),
        (String::new(), "no header"),
    ] {
        let message = Sample::parse(&text, &ReadOptions::default()).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{text:?}: {message}");
    }
    let message = Sample::read(&b"1 1\n1 1 \xe9 2"[..], &ReadOptions::default()).unwrap_err().to_string();
    assert!(message.starts_with("line 2: the text is not UTF-8"));
}

#[test]
fn a_refused_string_leaves_the_sample_as_it_was() {
    let mut sample = Sample::new();
    let names: Vec<_> = (0..=MAX_SYMBOLS).map(|symbol| symbol.to_string()).collect();
    assert!(sample.push(None, names.iter().map(|name| (name.as_str(), 0.0))).is_err());
    assert!(sample.push(None, [("a", 1.0), ("b", f64::NAN)]).is_err());
    assert_eq!(sample, Sample::new());
}

#[test]
fn a_counter_that_passes_through_a_date_is_a_number() {
    let log = "case,event,timestamp\nx,a,20239000\nx,a,20240131\nx,a,20245000";
    assert_eq!(Sample::parse(log, &ReadOptions::default()).unwrap().events()[1].delay, 1131.0);
}
