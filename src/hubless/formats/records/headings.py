"""What each database calls its columns or tags. A new export is a new entry here, and no code.

Under each field the better heading comes first, and fills in where an earlier one is empty.
`keywords` and `email` take all of theirs. Letter case, spaces and punctuation do not count.
"""

Headings = dict[str, tuple[str, ...]]

# Any table may use these, and an export falls back on them.
PLAIN: Headings = {
    "name": ("name", "author name"),
    "coauthors": ("coauthors", "coauthor", "coauthor names"),
    "authors": ("authors", "author", "author names", "author list", "creators", "creator"),
    "author_id": ("author_id", "author ids"),
    "record_id": ("record_id", "id", "key", "paper id", "doi"),
    "doi": ("doi",),
    "title": ("title", "paper title", "article title", "document title"),
    "venue": ("venue", "journal", "booktitle", "source title", "publication title", "conference"),
    "year": ("year", "publication year", "publication date", "date"),
    "affiliation": ("affiliation", "affiliations", "institution"),
    "email": ("email", "emails", "email address"),
    "orcid": ("orcid", "orcids", "orcid id"),
    "keywords": ("keywords", "author keywords"),
    "abstract": ("abstract",),
}

WEB_OF_SCIENCE: Headings = {
    "authors": ("AF", "AU", "BF", "BA"),
    "organisations": ("CA", "GP"),
    "record_id": ("UT", "DI"),
    "doi": ("DI",),
    "title": ("TI",),
    "venue": ("SO", "CT"),
    "year": ("PY", "EA", "PD"),
    "affiliation": ("C1",),
    "email": ("RP", "EM"),
    "orcid": ("OI",),
    "keywords": ("DE", "ID"),
    "abstract": ("AB",),
}

TABLES: dict[str, Headings] = {
    "plain": PLAIN,
    "Scopus": {
        "authors": ("Author full names", "Authors"),
        "author_id": ("Author(s) ID", "Author Ids"),
        "record_id": ("EID",),
        "title": ("Title", "Titles"),
        "venue": ("Source title", "Conference name"),
        "affiliation": ("Authors with affiliations", "Affiliations"),
        "email": ("Correspondence Address",),
        "keywords": ("Author Keywords", "Index Keywords"),
    },
    "OpenAlex": {
        "authors": (
            "authorships.author.display_name",
            "authorships.raw_author_name",
            "author_names",
        ),
        "author_id": ("authorships.author.id",),
        "title": ("title", "display_name"),
        "venue": (
            "primary_location.source.display_name",
            "primary_location_display_name",
            "host_venue_display_name",
        ),
        "affiliation": (
            "authorships.raw_affiliation_strings",
            "authorships.institutions.display_name",
            "author_institution_names",
        ),
        "orcid": ("authorships.author.orcid", "author_orcids"),
        "keywords": ("keywords.display_name", "topics.display_name", "primary_topic.display_name"),
    },
    "OpenAlex, with readable headings": {
        "authors": ("Author",),
        "record_id": ("Work ID",),
        "venue": (*PLAIN["venue"], "Source"),
        "keywords": (*PLAIN["keywords"], "Keyword", "Topic"),
    },
    "Lens": {
        "authors": ("Author/s",),
        "record_id": ("Lens ID",),
        "year": ("Publication Year", "Date Published"),
        "keywords": ("Keywords", "Fields of Study", "MeSH Terms"),
    },
    "IEEE Xplore": {
        "title": ("Document Title",),
        "affiliation": ("Author Affiliations",),
        "keywords": ("Author Keywords", "IEEE Terms", "INSPEC Controlled Terms"),
    },
    "Springer": {
        "run_together": ("Authors",),
        "record_id": ("Item DOI",),
        "doi": ("Item DOI",),
        "title": ("Item Title",),
        "venue": ("Publication Title", "Book Series Title"),
    },
    "Embase": {
        "authors": ("Author Names",),
        "record_id": ("PUI", "Embase Accession ID", "Embase Accession Number"),
        "title": ("Title", "Original Title"),
        "venue": ("Source title", "Source"),
        "year": ("Publication Year", "Date of Publication", "Source"),
        "affiliation": ("Author Addresses", "Author Address"),
        "email": ("Correspondence Address",),
        "keywords": ("Author Keywords", "Emtree Medical Index Terms (Major Focus)"),
    },
    "Dimensions": {
        "record_id": ("Publication ID",),
        "venue": ("Source title", "Source title/Anthology title", "Anthology title"),
        "year": ("PubYear",),
        "affiliation": ("Authors (Raw Affiliation)", "Authors Affiliations"),
        "keywords": ("MeSH terms",),
    },
    "Zotero": {
        "record_id": ("Key",),
        "venue": ("Publication Title", "Conference Name", "Meeting Name", "Publisher"),
        "keywords": ("Manual Tags", "Automatic Tags"),
        "abstract": ("Abstract Note",),
    },
    "CSL-JSON and Crossref": {
        "authors": ("author.name",),
        "venue": ("container-title", "event-title", "collection-title"),
        "year": ("issued.date-parts", "issued.raw", "issued.literal", "issued"),
        "affiliation": ("author.affiliation.name",),
        "orcid": ("author.ORCID",),
    },
    "Semantic Scholar": {
        "authors": ("authors.name",),
        "author_id": ("authors.authorId",),
        "doi": ("externalIds.DOI",),
    },
    "PubMed": {"record_id": ("PMID",), "venue": ("Journal/Book",)},
    "Web of Science": WEB_OF_SCIENCE,
    "Web of Science, from Excel": {
        "authors": ("Author Full Names", "Authors", "Book Author Full Names"),
        "organisations": ("Group Authors",),
        "record_id": ("UT (Unique WOS ID)", "UT (Unique ID)"),
        "title": ("Article Title",),
        "affiliation": ("Addresses",),
        "email": ("Reprint Addresses", "Email Addresses"),
        "keywords": ("Author Keywords", "Keywords Plus"),
    },
    "Publish or Perish": {"venue": (*PLAIN["venue"], "Source")},
}

RIS: Headings = {
    "authors": ("AU", "A1"),
    "record_id": ("ID", "AN", "DO"),
    "doi": ("DO",),
    "title": ("TI", "T1", "CT"),
    "venue": ("JF", "T2", "JO", "JA", "BT", "J2", "J1", "C3", "PB"),
    "year": ("PY", "Y1", "DA"),
    "affiliation": ("AD",),
    "email": ("AD", "N1"),
    "keywords": ("KW",),
    "abstract": ("AB", "N2"),
}

MEDLINE: Headings = {
    "record_id": ("PMID",),
    "doi": ("AID", "LID"),
    "title": ("TI", "BTI", "TT"),
    "venue": ("JT", "TA", "BTI"),
    "year": ("DP",),
    "keywords": ("OT", "MH"),
    "abstract": ("AB",),
}

REFER: Headings = {
    "record_id": ("M", "R"),
    "doi": ("R",),
    "title": ("T",),
    "venue": ("J", "B", "I"),
    "year": ("D", "8"),
    "affiliation": ("+",),
    "keywords": ("K",),
    "abstract": ("X",),
}

# Paths within an entry. PubMed's are by MEDLINE's tags.
PUBMED_XML: Headings = {
    "PMID": ("*/PMID",),
    "AID": ("*/ArticleIdList/ArticleId[@IdType='doi']", ".//ELocationID[@EIdType='doi']"),
    "TI": (".//ArticleTitle", ".//BookTitle", ".//VernacularTitle"),
    "JT": (".//Journal/Title", ".//MedlineTA", ".//BookTitle"),
    "DP": (".//PubDate/Year", ".//PubDate/MedlineDate"),
    "OT": (".//Keyword",),
    "MH": (".//DescriptorName",),
    "AB": (".//AbstractText",),
}
ENDNOTE_XML: Headings = {
    "record_id": ("accession-num", "electronic-resource-num", "rec-number"),
    "doi": ("electronic-resource-num",),
    "title": ("titles/title",),
    "venue": ("titles/secondary-title", "periodical/full-title", "publisher"),
    "year": ("dates/year", "dates/pub-dates/date"),
    "affiliation": ("auth-address",),
    "keywords": ("keywords/keyword",),
    "abstract": ("abstract",),
}

# Beside the usual fields, as Scopus and Web of Science write them.
BIBTEX: Headings = {
    "affiliation": ("affiliation", "affiliations"),
    "email": ("correspondence_address", "correspondence_address1", "author-email", "email"),
    "orcid": ("orcid-numbers", "orcid"),
    "keywords": ("keywords", "author_keywords", "keywords-plus"),
    "abstract": ("abstract",),
}

CUMULATIVE = ("keywords", "email")
