//! Games with the slips and habits of those who type, copy and mail them.

use crownhead::notation::pdn::{Doubt, PdnGame};
use crownhead::{Color, Outcome, Variant};

use crate::{game, games, rewritten};

fn moves(game: &PdnGame) -> Vec<&str> {
    game.moves().map(|written| written.text.as_str()).collect()
}

fn warnings(game: &PdnGame) -> Vec<(u64, &Doubt)> {
    game.warnings.iter().map(|warning| (warning.line, &warning.doubt)).collect()
}

#[test]
fn a_repeated_tag_does_not_cut_a_game_in_two() {
    let tags = ["[Event \"a\"]", "[GameType \"20\"]", "[Result \"1-1\"]", "[FEN \"W:WK1,K2:BK28\"]"];
    for repeated in ["[Event \"b\"]", "[GameType \"20\"]"] {
        for at in 2..=tags.len() {
            for (line_end, body) in [("\n", "*"), ("\n\n", "1. 1-6 *"), (" ", "")] {
                let text = [&tags[..at], &[repeated], &tags[at..], &[body]].concat().join(line_end);
                let read = game(&text);
                assert_eq!(read.variant().unwrap(), Some(Variant::International), "{text}");
                assert_eq!(games(&format!("{text}{line_end}{text}")).len(), 2, "{text}");
            }
        }
    }
    assert!(game("[GameType \"20\"]\n[GameType \"21\"]\n*").variant().is_err());
}

#[test]
fn a_book_of_bare_tags_is_split_into_its_problems() {
    for problem in [
        "[Event \"N\"]\n[FEN \"W:W29:BN\"]\n",
        "[FEN \"W:W29:BN\"]\n[Event \"N\"]\n",
        "[Event \"Book\"]\n{Problem N}\n[FEN \"W:W29:BN\"]\n\n",
        "[White \"N\"][Event \"Book\"][FEN \"W:W29:BN\"]",
        "[Event \"N\"]\n[Round \"N\"]\n",
    ] {
        let problems =
            ["1", "2", "3"].map(|number| problem.replace('N', number).replace(&format!("FE{number}"), "FEN"));
        let tags = |game: &PdnGame| game.tags.iter().map(|tag| tag.value.clone()).collect::<Vec<_>>();
        let read: Vec<_> = games(&problems.concat()).iter().map(tags).collect();
        assert_eq!(read, problems.map(|alone| tags(&game(&alone))), "{problem}");
    }
    assert_eq!(games("[Event \"a\"]\n[FEN \"W:W29:B4\"]\n[Event \"b\"]\n1. 11-15 *").len(), 2);
}

#[test]
fn a_semicolon_starts_a_comment_unless_it_parts_moves() {
    for text in [
        "1. 15-19 28-32 ; White must avoid 19-16 next\n0-1",
        "1. 15-19; avoid 15-11\n28-32 0-1 ; 19-16 loses",
        "; 1. 15-11\n1. 15-19 wins; not 15-11\n;15-11 {\n28-32",
        "1. 15-19; 1... 28-32;",
    ] {
        assert_eq!(moves(&game(text)), ["15-19", "28-32"], "{text}");
    }
    assert_eq!(warnings(&game("1. 15-19 ; 28-32")), [(1, &Doubt::MovesInComment)]);
}

#[test]
fn the_attributes_of_a_game_type_are_honoured_or_refused() {
    let white = |game_type: &str| {
        let read = game(&format!("[GameType \"{game_type}\"][FEN \"W:Wc3:Bd4\"][Result \"1-0\"]"));
        read.variant().map(|variant| read.outcome_for(Color::White, variant.unwrap()).unwrap())
    };
    for starts_with_white in ["23,W,8,8,A0,0", "21,w,8,8,n2", "25,W,8,8,A0,0", "22,W,8,8,N2,1"] {
        assert_eq!(white(starts_with_white).unwrap(), Outcome::Win, "{starts_with_white}");
    }
    for starts_with_black in ["23", "23,B,8,8,N1,0", "21,B"] {
        assert_eq!(white(starts_with_black).unwrap(), Outcome::Loss, "{starts_with_black}");
    }
    for other in [
        "20,W,8,8,N2,0",
        "25,W,10,8,A0,0",
        "21,B,8,8,N1,1",
        "22,W,8,8,N2,0",
        "21,W,8,8,N1,0",
        "23,B,8,8,A0,0",
        "20,X",
    ] {
        assert!(white(other).unwrap_err().to_string().contains(other), "{other}");
    }
}

#[test]
fn a_tag_may_be_broken_over_lines() {
    let read = game("[Event \"Club\nstudy\"]\n[GameType\n\"20\"\n]\n[FEN \"W:W28,\n29:B23\"]\n1. 28x19 *");
    assert_eq!(read.tag("Event").unwrap().value, "Club study");
    assert_eq!(read.start(read.variant().unwrap().unwrap()).unwrap().to_string(), "W:W28,29:B23");
    assert_eq!((read.moves().next().unwrap().line, warnings(&read)), (8, vec![]));
}

#[test]
fn a_damaged_tag_is_reported_and_its_game_is_read() {
    for damaged in [
        "[[GameType \"20\"]",
        "[GameType \"20\"",
        "[GameType \"20]",
        "[GameType 20]",
        "GameType \"20\"]",
        "[GameType '20']",
        "[GameType \\\"20\\\"]",
    ] {
        for above in ["", "[Event \"a\"]\n", "[Event \"z\"]\n1. 11-15\n"] {
            let read =
                games(&format!("{above}{damaged}\n[FEN \"W:W28:B23\"]\n\n1. 28x19 2-0")).pop().unwrap();
            let mended = Doubt::MendedTag { name: "GameType".to_owned(), value: "20".to_owned() };
            assert_eq!(warnings(&read), [(above.lines().count() as u64 + 1, &mended)], "{above}{damaged}");
            assert_eq!(moves(&read), ["28x19"]);
        }
    }
    for text in ["[Event \"a] [GameType \"20\"] *", "x[GameType \"20\"]\n*"] {
        assert_eq!(game(text).variant().unwrap(), Some(Variant::International), "{text}");
    }
    assert!(rewritten("[FEN \"W:W28:B2\n\n*".as_bytes())[0].contains("is not a tag"));
}

#[test]
fn a_result_given_twice_makes_no_second_game() {
    for ending in ["0-1 {note} 0-1", "0-1 0-1", "0-1 *", "* 0-1", "0-1\n0-1", "0-1\n\n*"] {
        let read = games(&format!("[Event \"a\"]\n1. 9x2 {{wins}} {ending}\n[Event \"b\"]\n*"));
        assert_eq!((read.len(), read[0].result.as_deref()), (2, Some("0-1")), "{ending}");
    }
    assert_eq!(warnings(&game("1. 9x2 0-1 1-0")), [(1, &Doubt::SecondResult("1-0".to_owned()))]);
}

#[test]
fn escaped_line_ends_are_white_space() {
    let clean = "[Event \"a\"]\n[GameType \"20\"]\n\n1. 32-28 good\n19-23 *\n";
    for line_end in ["\\r\n", "\\r\\n", "\\n"] {
        assert_eq!(rewritten(clean.replace('\n', line_end).as_bytes()), rewritten(clean.as_bytes()));
    }
}

#[test]
fn a_comment_that_swallows_a_game_or_moves_is_reported() {
    let read = game("[Event \"a\"]\n1. 9x2 {oops 1-5 *\n\n[Event \"b\"]\n1. 29-25 (ok} *");
    assert_eq!(warnings(&read), [(2, &Doubt::RunawayComment(5))]);
    assert_eq!(warnings(&game("1. 9x2 {oops 1-5\n2. 2-6 {fine} *")), [(1, &Doubt::RunawayComment(2))]);
}

#[test]
fn moves_are_read_as_russian_books_print_them() {
    for (text, expected) in [
        ("1. cd4 fg5 2. gf4 gf6 *", &["c3-d4", "f6-g5", "g3-f4", "g7-f6"][..]),
        ("1.сd4 (de5) 2.bc3 e—f4 3.g:е5", &["c3-d4", "d6-e5", "b2-c3", "e5-f4", "g3:e5"]),
        ("[FEN \"W:Wс3,Ке3:Вd4,h8\"] 1. с3хе5 h8-g7", &["c3xe5", "h8-g7"]),
    ] {
        let mut read = game(text);
        read.replay(Variant::Russian).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(moves(&read), expected);
    }
    let error = game("[FEN \"W:WKc3,Kc5:Bh6\"] cd4").replay(Variant::Russian).unwrap_err();
    assert!(error.to_string().contains("write c5-d4 or c3-d4"), "{error}");
}

#[test]
fn a_game_without_tags_may_start_with_a_variation_or_a_glyph() {
    for text in ["({0-2} {a}) 2. 7-11 $7 1-1", "$1 2. 7-11 *", "() 2. 7-11 *"] {
        assert_eq!(moves(&game(text)), ["7-11"], "{text}");
    }
    for title in ["$100 prize", "(continued)"] {
        assert_eq!(moves(&game(&format!("{title}\n1. 11-15 *"))), ["11-15"], "{title}");
    }
}
