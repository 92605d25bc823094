"""Write de.vec and en.vec for the words of train.tsv and test.tsv. It needs the extra `encode`.

One multilingual model embeds both languages. Each then goes onto its own principal axes, so that
the two files share no coordinates.
"""

from pathlib import Path

from sentence_transformers import SentenceTransformer
from sklearn.decomposition import PCA

HERE = Path(__file__).parent
DIMENSIONS = 48

model = SentenceTransformer("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
lines = [line for part in HERE.glob("*.tsv") for line in part.read_text("utf-8").splitlines()]
for language, column in zip(("de", "en"), zip(*map(str.split, lines), strict=True), strict=True):
    words = sorted(column)  # so that the order of the rows gives no pair away
    vectors = PCA(DIMENSIONS, svd_solver="full").fit_transform(model.encode(words))
    with (HERE / f"{language}.vec").open("w", encoding="utf-8") as file:
        print(*vectors.shape, file=file)
        for word, vector in zip(words, vectors / vectors.std(), strict=True):
            print(word, *(f"{value:.1f}" for value in vector), file=file)
