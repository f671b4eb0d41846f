"""Made-up requests to a courier, with their right answers. Run this module to write the sample's files again."""

import csv
import json
import random
from datetime import date, timedelta

from tests.support.needs import ROOT

SAMPLES = ROOT / "data/samples"
FIRST = "Ana Ben Chloe Dev Elif Femi Greta Hugo Ines Jon Kira Luis Mei Nils Olga Pia Quinn Ravi Sara Tom Uma Wen Zoe"
LAST = "Abara Berg Costa Dahl Evans Fuchs Gill Haas Ito Jones Khan Lund Moss Novak Okoro Park Rossi Shah Toth Vogel"
CITIES = (
    "Leeds,York,Bath,Derby,Hull,Cardiff,Dundee,Oxford,Exeter,Belfast,Norwich,Swansea,Bristol,Perth,St Albans,Truro,"
    "Milton Keynes,Newcastle upon Tyne,Inverness,Carlisle,Reading,Luton,Ipswich,Stirling,Bangor,Durham,Lincoln"
)
# Each has the clause for a count, and the one for none.
REQUESTS = (
    ("Please send {count} {things} to {who}", "Please send my order to {who}"),
    ("I have {count} {things} for {who}", "I have a delivery for {who}"),
    ("Could you take {count} {things} to {who}", "Could you take some samples to {who}"),
    ("{who} is expecting {count} {things}", "{who} is expecting a shipment"),
    ("Collection from {sender}: {count} {things}, addressed to {who}", "Collection from {sender}, addressed to {who}"),
    ("{sender} here. We owe {who} {count} {things}", "{sender} here. We owe {who} a replacement"),
)
RARE_REQUESTS = (
    ("{who} says {sender} never got round to posting the {count} {things}, so do drop them off", "Drop it at {who}'s"),
    ("Not for {sender} this time: {who} gets all {count} {things}", "Not for {sender} this time: {who} gets it"),
    ("att {who} - {things} x {count}", "att {who} - spare keys"),
)
FRAGILE = ("It is glass, so take care.", "Fragile!", "Handle with care, please.", "The contents break easily.")
EXPRESS = ("It's urgent.", "Use express, please.", "As fast as you can.", "We are in a hurry.")
ASIDES = ("Thanks.", "Our account is {code}.", "Ring bell {small}.", "Invoice {sender} as usual.", "Ordered on {day}.")
NO_REQUESTS = (
    "I am out of the office until {day}. {sender}",
    "Thanks for the quick work last week! {sender}",
    "Please remove account {code} from your newsletter.",
)
COUNTS = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six"}


def deliveries(count, seed=0):
    """In the gold format, each with another text."""
    chance, by_text = random.Random(seed), {}
    while len(by_text) < count:
        text, gold = _delivery(chance)
        by_text.setdefault(text, {"id": f"D{seed}-{len(by_text) + 1:04d}", "text": text, "gold": gold})
    return list(by_text.values())


def _delivery(chance):
    def person():
        return f"{chance.choice(FIRST.split())} {chance.choice(LAST.split())}"

    def day():
        chosen = date(2027, 1, 1) + timedelta(chance.randrange(365))
        return chosen.isoformat(), chance.choice((f"{chosen:%d/%m/%Y}", f"{chosen.day} {chosen:%B %Y}"))

    def sometimes(share, value):
        return value if chance.random() < share else None

    words = {"who": person(), "sender": person(), "day": day()[1], "things": chance.choice(("boxes", "parcels"))}
    words |= {"code": chance.randrange(1000, 9999), "small": chance.randrange(13, 40)}
    if chance.random() < 0.08:
        return chance.choice(NO_REQUESTS).format(**words), None
    count, city = sometimes(0.8, chance.randrange(2, 13)), sometimes(0.8, chance.choice(CITIES.split(",")))
    due, fragile = sometimes(0.5, day()), sometimes(0.3, chance.choice(FRAGILE))
    express, aside = sometimes(0.3, chance.choice(EXPRESS)), sometimes(0.6, chance.choice(ASIDES))
    words["count"] = sometimes(0.4, COUNTS.get(count)) or count
    request = chance.choice(RARE_REQUESTS if chance.random() < 0.04 else REQUESTS)[count is None]
    request += f" in {city}" * bool(city) + (f" {chance.choice(('by', 'no later than'))} {due[1]}." if due else ".")
    others = [each for each in (fragile, express, aside) if each]
    gold = {"recipient": words["who"], "city": city, "parcels": count, "deliver_by": due and due[0]}
    gold |= {"is_fragile": bool(fragile), "service": "express" if express else "standard"}
    return " ".join([request, *chance.sample(others, len(others))]).format(**words), gold


def with_the_other_service(labels):
    """The texts look as before, but the teacher now reads the service the other way round."""
    other = {"express": "standard", "standard": "express"}
    return [
        each | {"gold": each["gold"] | {"service": other[each["gold"]["service"]]}} for each in labels if each["gold"]
    ]


def as_lines(labels):
    return "".join(json.dumps(each) + "\n" for each in labels)


SAMPLE_RECORDS, SAMPLE_GOLD = deliveries(600, seed=1), deliveries(400, seed=2)

if __name__ == "__main__":
    with (SAMPLES / "deliveries.csv").open("w", newline="", encoding="utf-8") as file:
        rows = ((each["id"], each["text"]) for each in SAMPLE_RECORDS)
        csv.writer(file, lineterminator="\n").writerows([("id", "text"), *rows])
    (SAMPLES / "deliveries-gold.jsonl").write_text(as_lines(SAMPLE_GOLD), encoding="utf-8")
