"""Five queries at four million tokens: selections against hand-written SQL and LadybugDB."""

import os
import shutil
from statistics import geometric_mean

import duckdb

import graphphon as gp
from benchmarks.corpora import WORDS_AN_HOUR, write_corpus
from benchmarks.timing import best_of, compare, report
from graphphon.query.database import scan

PAIR = "('s001', 's002')"


def selections(corpus):
    stops = corpus.tokens("phone.manner = 'stop' AND word_initial AND next.phone.is_vowel")
    in_a_row = corpus.sequences("phone = 'S'", "phone = 'T'", "phone.is_vowel")
    shared = corpus.nodes("Word", "count(DISTINCT word_tokens.talker.id) >= 25")
    pair = corpus.tokens(f"talker IN {PAIR}")
    return {
        "initial stops before vowels": lambda: stops.arrow("id, word, talker, duration"),
        "mean duration by phone and talker": lambda: corpus.tokens().arrow(
            "phone, talker, avg(duration)"
        ),
        "s-t-vowel sequences": lambda: in_a_row.member(1).arrow("id, next.next.end_time"),
        "shared words": lambda: shared.arrow("text"),
        "two talkers' tokens and links": lambda: pair.arrow(
            "id, word.id, phone.id, next.id, start_time, end_time"
        ),
    }


# For each, the fastest of the forms that were tried. Rows come in corpus order, as ours do.
SQL = [
    """SELECT t.id, w.text, s.name, t.duration FROM Token t
    JOIN Word w ON w.id = t.word_id JOIN Talker s ON s.id = t.talker_id
    WHERE t.word_initial AND t.phone_id IN (SELECT id FROM Phone WHERE manner = 'stop')
    AND t.next_id IN (
        SELECT id FROM Token WHERE phone_id IN (SELECT id FROM Phone WHERE is_vowel)
    ) ORDER BY t.source_id, t.sequence""",
    """SELECT p.symbol, s.name, mean FROM (
        SELECT phone_id, talker_id, avg(duration) AS mean FROM Token GROUP BY ALL
    ) JOIN Phone p ON p.id = phone_id JOIN Talker s ON s.id = talker_id ORDER BY 1, 2""",
    """SELECT a.id, c.end_time FROM Token a
    JOIN Token b ON b.id = a.next_id JOIN Token c ON c.id = b.next_id
    WHERE a.phone_id = (SELECT id FROM Phone WHERE symbol = 'S')
    AND b.phone_id = (SELECT id FROM Phone WHERE symbol = 'T')
    AND c.phone_id IN (SELECT id FROM Phone WHERE is_vowel) ORDER BY a.source_id, a.sequence""",
    """SELECT text FROM Word WHERE id IN (
        SELECT word_id FROM WordToken GROUP BY ALL HAVING count(DISTINCT talker_id) >= 25
    ) ORDER BY id""",
    f"""SELECT id, word_id, phone_id, next_id, start_time, end_time FROM Token
    WHERE talker_id IN (SELECT id FROM Talker WHERE name IN {PAIR}) ORDER BY source_id, sequence""",
]
CYPHER = [
    """MATCH (:Phone {manner: 'stop'})<-[:INSTANCE_OF]-(t:Token)-[:NEXT]->(:Token)
    -[:INSTANCE_OF]->(v:Phone), (t)-[:IN_WORD]->(w:Word), (t)-[:SPOKEN_BY]->(s:Talker)
    WHERE t.word_initial AND v.is_vowel RETURN t.id, w.text, s.name, t.duration""",
    """MATCH (p:Phone)<-[:INSTANCE_OF]-(t:Token)-[:SPOKEN_BY]->(s:Talker)
    RETURN p.symbol, s.name, avg(t.duration)""",
    """MATCH (:Phone {symbol: 'S'})<-[:INSTANCE_OF]-(a:Token)-[:NEXT]->(b:Token)-[:NEXT]->(c:Token),
    (b)-[:INSTANCE_OF]->(:Phone {symbol: 'T'}), (c)-[:INSTANCE_OF]->(v:Phone)
    WHERE v.is_vowel RETURN a.id, c.end_time""",
    """MATCH (w:Word)<-[:INSTANCE_OF]-(:WordToken)-[:SPOKEN_BY]->(s:Talker)
    WITH w, count(DISTINCT s.id) AS n WHERE n >= 25 RETURN w.text""",
    f"""MATCH (s:Talker)<-[:SPOKEN_BY]-(t:Token)-[:IN_WORD]->(w:Word), (t)-[:INSTANCE_OF]->(p:Phone)
    WHERE s.name IN [{PAIR[1:-1]}] OPTIONAL MATCH (t)-[:NEXT]->(n:Token)
    RETURN t.id, w.id, p.id, n.id, t.start_time, t.end_time""",
]


def side_by_side(corpus):
    database, snapshot = duckdb.connect(), corpus.store.snapshot()
    database.execute("SET parquet_metadata_cache = true")
    for node in ("Token", "WordToken", "Word", "Phone", "Talker"):
        database.execute(f"CREATE VIEW {node} AS FROM {scan(snapshot, node)}")

    ratios = []
    for (name, ours), sql, cypher in zip(selections(corpus).items(), SQL, CYPHER, strict=True):
        ways = (
            ours,
            lambda q=sql: database.sql(q).to_arrow_table(),
            lambda q=cypher: corpus.cypher(q),
        )
        counts = {len(way()) for way in ways}
        assert len(counts) == 1, f"{name}: the three ways give {counts} rows"
        own, by_hand, in_ladybug = (best_of(way, 7) for way in ways)
        compare(f"Query: {name}", own, "hand-written SQL", by_hand, "1.2× as long")
        compare(f"Query: {name}", own, "LadybugDB, loaded", in_ladybug)
        ratios.append(in_ladybug / own)
    report("Queries against LadybugDB", f"{geometric_mean(ratios):.3g}× faster", "2× faster")


def run(seed, scratch):
    os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
    folder = write_corpus(
        scratch / "corpus", n_files=132, words_per_file=WORDS_AN_HOUR, seed=seed, distinct=12
    )
    corpus = gp.import_corpus(folder, scratch / "large.gp")
    shutil.rmtree(folder)
    report("Queries are on", f"{len(corpus.tokens()):,} tokens")
    side_by_side(corpus)
