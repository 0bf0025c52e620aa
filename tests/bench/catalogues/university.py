"""Write a made-up university: news, events, a handbook, a manual and a staff list.

Its dates go by today's, so the judged queries are written beside it with their years filled in.
"""

import csv
import json
import re
import sys
from datetime import date, timedelta
from pathlib import Path

# name|age|title|text. An age is days ago, or Ny:MM-DD for that day N calendar years back.
# {y} is the year of the post's own date.
NEWS = """\
fees-0|30|Council agrees what students will pay|Tuition fees rise to 9,800. Bursaries rise too.
fees-1|1y:01-01|Tuition fees for {y} confirmed|Fees will be 9,500. You can pay in instalments.
fees-3|3y:03-10|Tuition fees {y}|The undergraduate fee is 9,100. Overseas fees are unchanged.
fees-6|6y:03-02|Tuition fees|Tuition fees go up to 8,400. The Finance office explains how to pay.
graduation-0|45|Book your seat for graduation|Ceremonies are in the Great Hall. Bring two guests.
graduation-2|2y:07-18|Graduation {y} in pictures|Rain fell on the gowns. Parking was free all day.
graduation-5|5y:06-01|Graduation|Graduation takes place in July. Order your gown by Friday.
library-0|14|Library now open until midnight|Opening hours are longer. Doors open at seven.
library-2|2y:09-12|Changes to library opening hours|We now close at ten. Sundays are unchanged.
library-7|7y:09-20|Library hours|The library is open from nine to six. Weekend hours vary.
housing-0|60|Applications open for rooms in halls|Apply for accommodation now. Rent includes wifi.
housing-2|2y:02-14|Student accommodation guarantee|Every first year gets a room. Apply by June.
housing-4|4y:02-20|Accommodation|Accommodation is offered in three halls. Rents start at 110.
rankings-0|90|We climb to 18th in national rankings|It is our best result. Physics did well.
rankings-3|3y:09-05|League table success|We are 27th in the {y} rankings. History rose most.
rankings-8|8y:09-09|University rankings|The rankings put us 41st. Students praised the teaching.
terms-0|21|Senate sets next year's calendar|New term dates are agreed. Autumn starts a week later.
terms-2|2y:04-03|Term dates for {y}|Teaching begins on 28 September. Exams are in May.
terms-5|5y:04-11|Term dates|Term starts on 2 October. The dates of reading week will follow.
grants-0|75|Forty new scholarships on offer|Each is worth 3,000 a year. Apply through Admissions.
grants-4|4y:11-06|Scholarships|Twelve scholarships are available. Applications close in January.
parking-0|40|Parking disrupted by roadworks|The north car park shuts today. Permits still work.
wifi-3|3y:10-02|Wifi restored after outage|A failed switch cut the wifi. Printing was also down.
expenses-2|2y:05-21|Staff expenses fall by a tenth|Fewer travel claims were made. Calls helped.
sickness-4|4y:01-15|Study links sleep and sick leave|Tired workers are off more. We asked nurses.
cluster-5|5y:08-08|Heron cluster switched on|It has 4,000 cores. Researchers can submit jobs today.
telescope-9|9y:12-12|Rooftop telescope sees first light|The observatory is ready. Saturn came first.
bees-6|6y:05-17|Beehives arrive on campus|Our bees live behind the gym. Honey will be on sale.
coins-8|8y:06-23|Roman coins found under car park|Builders dug up a pot. History staff dated it.
rowing-4|4y:04-28|Rowing crew wins regatta|The eight won by a length. They trained all winter.
prize-2|2y:10-09|Alder Finch wins physics medal|Professor Finch studies ice. It is her first.
head-0|120|Rowan Heron to lead the university|She is the new vice-chancellor. She starts at once.
head-7|7y:03-03|New vice-chancellor|Elm Bittern is our vice-chancellor. He was a chemist.
solar-0|150|Solar panels cover the sports hall|They make a fifth of our power. More will follow.
piano-3|3y:12-01|Music department given a piano|A graduate left it to us. It suits any concert."""

# name|start|days it runs on for|title|text. A start is like an age; a negative one is to come.
EVENTS = """\
open-day-next|-25|0|Undergraduate open day|Tour the campus and accommodation. Booking is free.
open-day-0|160|0|Open day|Come to our open day. Meet tutors and see the library.
open-day-2|2y:06-20|0|Open day {y}|Talks run all day. Ask us about tuition fees.
careers-next|-40|1|Meet employers at the careers fair|Eighty firms are coming. Bring your CV.
careers-0|320|1|Careers fair|The careers fair is in the sports hall. All students are welcome.
careers-3|3y:10-15|0|Careers fair {y}|Fifty employers have stands. No ticket is needed.
concert-next|-12|0|Orchestra in concert: sea pictures|Music of the coast. Tickets are 8.
concert-later|-70|0|Chamber choir concert|Songs in the chapel. Entry is free.
concert-0|50|0|Concert|The orchestra plays dances. The concert lasts an hour.
concert-4|4y:05-05|0|Jazz concert|The big band plays on the lawn. Bring a rug.
exhibition-now|20|60|Exhibition: maps of the river|See six centuries of maps. Entry is free.
exhibition-2|2y:03-01|30|Art exhibition|The exhibition shows student work. Prints are on sale.
lecture-next|-18|0|Why ice is slippery: a public lecture|Alder Finch speaks. All are welcome.
lecture-1|1y:01-01|0|Public lecture|Hazel Wren speaks on trade. Questions follow the lecture.
reunion-5|5y:09-14|2|Alumni reunion weekend|Revisit your old hall. Dinner is on Saturday."""

WIKI = """\
expenses|Claiming expenses|Send receipts to Finance within a month. Travel is repaid at cost.
wifi|Connecting to the wireless network|Choose the Campus wifi. Sign in with your password.
printing|Printing and copying|Send work to any printer. Tap your card to print it.
parking|Car parks and permits|Parking needs a permit from Estates. Visitors pay at the gate.
pay-fees|How to pay your fees|Pay tuition fees by card or transfer. Instalments are allowed.
sick-leave|If you are ill|Tell your manager by ten. Sick leave over a week needs a doctor's note.
annual-leave|Annual leave|Staff have 28 days of holiday. Book leave with your manager.
password|Passwords|Reset a forgotten password at the help desk. Bring your card.
id-card|Your university card|Report a lost ID card at once. A replacement costs 10.
rooms|Booking a room|Book meeting rooms through Estates. Open day and exams come first.
borrowing|Borrowing books|The library lends twenty books at a time. Renew them online.
extensions|Coursework extensions|Ask your tutor before the deadline. Say if you were sick.
counselling|Counselling and wellbeing|Sessions are free. They run in term and in the vacation.
cycling|Cycling to campus|Bicycle parking is behind the library. Showers are in the gym.
fire|Fire safety|Leave by the nearest exit. Alarms in accommodation are tested weekly."""

# name|the only version that has it, if any|title|text
MANUAL = """\
login||Logging in|Connect with ssh to heron.example.org. Release {v} asks for your password.
jobs||Submitting jobs|Submit a job script with hsub. A job may run for {hours} hours.
cancel||Cancelling a job|Stop a job with hdel. KillGracePeriod sets how long it has to finish.
cores||Processor settings|UsePhysicalCores gives each task a whole core. It is {switch} by default.
shell||Shell settings|HistorySize limits the commands remembered. The default is {quota}.
scheduler||Scheduling|MusicalChairsScheduler rotates waiting jobs. FairShareWeight sets priority.
storage||Storage and quotas|Your disk quota is {quota} GB. Scratch files are removed monthly.
modules||Software modules|Load software with hmod. SharedLibraryPath lists where to look.
gpu||Using GPUs|Ask for a GPU in the job script. Each may be held for {hours} hours.
transfer||Transferring files|Copy data with rsync. OpenFileLimit caps the files open at once.
accounting||Usage accounting|Core hours are charged to your group. PrintUsageReport shows them.
tape|2.4|Tape archive|Old files move to tape. Recalling one takes a day.
containers|3.0|Running containers|Start an image with hbox. Your storage is mounted inside it."""
VERSIONS = {
    "2.4": {"hours": 48, "quota": 200, "switch": "off"},
    "3.0": {"hours": 72, "quota": 500, "switch": "on"},
}

# Each department's people as "Title First Last Position". Their ids count up from 1.
STAFF = {
    "Physics": "Professor Alder Finch Head of Department; Professor Birch Plover Professor; "
    "Dr Cedar Swift Senior Lecturer; Dr Aspen Rook Lecturer; Dr Maple Tern Research Fellow; "
    "Mr Larch Dunlin Technician; Ms Holly Pipit Administrator",
    "History": "Professor Hazel Wren Head of Department; Professor Oak Curlew Professor; "
    "Dr Willow Finch Senior Lecturer; Dr Ash Linnet Lecturer; Dr Yew Merlin Research Fellow; "
    "Mr Pine Avocet Administrator",
    "Music": "Professor Linden Lark Head of Department; Dr Laurel Thrush Senior Lecturer; "
    "Dr Spruce Oriole Lecturer; Mr Beech Siskin Technician; Ms Olive Dove Administrator",
    "Chemistry": "Professor Juniper Crane Head of Department; Professor Poplar Egret Professor; "
    "Dr Acacia Kite Lecturer; Ms Myrtle Teal Technician",
    "Library": "Ms Magnolia Owl Head Librarian; Mr Fir Starling Subject Librarian; "
    "Ms Cherry Robin Subject Librarian; Dr Walnut Raven Archivist; Mr Elder Jay Assistant",
    "Finance": "Ms Sequoia Kestrel Director of Finance; Mr Chestnut Gannet Accountant; "
    "Ms Hazel Puffin Payroll Officer; Mr Cypress Snipe Fees Officer",
    "Admissions": "Dr Tamarind Swallow Director of Admissions; Ms Mimosa Quail Admissions Officer; "
    "Mr Hawthorn Grebe Admissions Officer; Ms Almond Ibis International Officer",
    "Computing": "Mr Sycamore Falcon Cluster Manager; Ms Banyan Petrel Help Desk Analyst",
    "Executive": "Professor Rowan Heron Vice-Chancellor; Dr Hornbeam Osprey Registrar",
}
COLUMNS = "id,Title,First name,Last name,Department,Position,Telephone,Room,Email"


def rows(table):
    return [line.split("|") for line in table.splitlines()]


def when(age, today):
    if "y:" not in age:
        return today - timedelta(days=int(age))
    years, day = age.split("y:")
    return date.fromisoformat(f"{today.year - int(years)}-{day}")


def page(path, title, body, data=None):
    head = f'<meta charset="utf-8"><title>{title}</title>'
    if data:
        data = {"@context": "https://schema.org", **data}
        head += f'<script type="application/ld+json">{json.dumps(data)}</script>'
    path.write_text(
        f'<!doctype html>\n<html lang="en"><head>{head}</head>\n'
        f"<body><main><h1>{title}</h1>\n{body}\n</main></body></html>\n",
        encoding="utf-8",
    )


def section(folder, heading, pages):
    folder.mkdir(parents=True, exist_ok=True)
    links = ""
    for name, title, text, data in pages:
        page(folder / f"{name}.html", title, f"<p>{text}</p>", data)
        links += f'<li><a href="{name}.html">{title}</a></li>\n'
    page(folder / "index.html", heading, f"<ul>\n{links}</ul>")


def news(today):
    for name, age, title, text in rows(NEWS):
        day = when(age, today)
        title = title.format(y=day.year)
        data = {"@type": "NewsArticle", "headline": title, "datePublished": day.isoformat()}
        yield name, title, text.format(y=day.year), data
    for name, start, days, title, text in rows(EVENTS):
        day = when(start, today)
        title = title.format(y=day.year)
        data = {"@type": "Event", "name": title, "startDate": day.isoformat()}
        if int(days):
            data["endDate"] = (day + timedelta(days=int(days))).isoformat()
        yield name, title, text, data


def staff():
    people = [(unit, one) for unit, listed in STAFF.items() for one in listed.split("; ")]
    for number, (unit, person) in enumerate(people, 1):
        title, first, last, position = person.split(" ", 3)
        phone, room = f"01632 960{number:03}", f"{unit[0]}{100 + number}"
        email = f"{first}.{last}@example.org".lower()
        yield number, title, first, last, unit, position, phone, room, email


def write(folder, today):
    section(folder / "news", "News and events", news(today))
    section(folder / "wiki", "Staff and student handbook", [(*row, None) for row in rows(WIKI)])
    for version, values in VERSIONS.items():
        pages = [
            (name, title, text.format(v=version, **values), None)
            for name, only, title, text in rows(MANUAL)
            if only in ("", version)
        ]
        section(folder / "manual" / version, f"Heron cluster manual {version}", pages)
    with (folder / "staff.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([COLUMNS.split(","), *staff()])
    judged = Path(__file__).with_suffix(".tsv").read_text()
    dated = re.sub(r"\{year-(\d+)\}", lambda back: str(today.year - int(back[1])), judged)
    (folder / "judged.tsv").write_text(dated)


if __name__ == "__main__":
    write(Path(sys.argv[1]), date.today())
