"""The methods of the workflow's `retrieval` task that read the texts, with their titles."""

BM25, RANK_FUSION = "bm25", "rank-fusion"
ALONE, WITH_SAMPLE, WITH_ANSWERS = "retriever-alone", "retriever", "retriever-answers"
TEXT_METHODS = {
    BM25: "BM25",
    RANK_FUSION: "Rank fusion",
    ALONE: "Retriever, documents alone",
    WITH_SAMPLE: "Retriever, with a sample",
    WITH_ANSWERS: "Retriever, with answers",
}
