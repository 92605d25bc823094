"""The methods that the workflow's `linkage` task compares, with their titles."""

LINKAGE_METHODS = {"tfidf": "TF-IDF and Hungarian", "link": "hubless link"}
