"""Which calls of `unspool bench` make up each experiment of the suite."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Call:
    experiment: str
    sizes: list[int]
    inputs: str = ""
    variants: str = ""
    threads: int = 0  # if not 0, the call runs on this many threads of the CPU

    def words(self, device: str) -> list[str]:
        words = [self.experiment, "--sizes", ",".join(map(str, self.sizes)), "--threads", str(self.threads)]
        words += ["--device", "cpu" if self.threads else device]
        words += ["--inputs", self.inputs] if self.inputs else []
        return words + (["--variants", self.variants] if self.variants else [])


def plan(device: str, cores: int, quick: bool) -> dict[str, list[Call]]:
    """The sizes are powers of two."""
    smaller = 10 if quick else (0 if device == "cuda" else 4)

    def sizes(*on_gpu: int) -> list[int]:
        return [size - smaller for size in on_gpu]

    densities = "degree-2,degree-8,degree-32,degree-128"
    thread_counts = sorted({cores, *(2**power for power in range(cores.bit_length()))})
    on_host = [16] if quick else [24]
    spread = [6, 10] if quick else [10, 20, *sizes(27)]
    return {
        "ranking": [Call("paper", sizes(20, 22, 24, 26, 28), variants="rank,plain-steps,wyllie,serial,array-scan")],
        "splitters": [Call("paper", sizes(22, 26), "random", "spaced")],
        "lists": [Call("lists", sizes(26), variants="rank,scan")],
        "trees": [Call("trees", sizes(24))],
        "forests": [Call("forests", sizes(24), variants="msf,stm,double,components")],
        "transactions": [
            Call("forests", sizes(18, 20, 22, 24), densities, "msf,stm,boost"),
            *([Call("forests", sizes(18, 20, 22, 24), densities, "msf", cores)] if device == "cuda" else []),
        ],
        "postings": [Call("postings", sizes(28), "long,dense,sparse,lists1000,lists50,lists3,zipf", "decode,sum")],
        "streaming": [Call("streaming", [20] if quick else sizes(28), "uniform128,rmat512")],
        "threads": [
            call
            for threads in thread_counts
            for call in (
                Call("lists", on_host, "random", "rank", threads),
                Call("forests", [on_host[0] - 2], "road", "msf", threads),
                Call("postings", [on_host[0] + 2], "long/bitpack", "decode", threads),
            )
        ],
        "files": [Call("files", [on_host[0] - 3], threads=cores)],
        "indexing": [Call("indexing", [on_host[0] - 6], "text", "build,build-stemmed")],
        "dictionaries": [Call("indexing", [9 if quick else 15], "text", "hash+sort,trie+b-trees", 1)],
        "versions": [Call("indexing", [on_host[0] - 7], "versions")],
        "concurrency": [Call("concurrency", [8] if quick else [10, 14])],
        "partitions": [Call("partitions", [12] if quick else [20])],
        "calls": [
            call
            for threads in ([0, cores] if device == "cuda" else [0])
            for call in (
                Call("lists", spread, "random", "rank,scan", threads),
                Call("trees", spread, "random", "", threads),
                Call("forests", spread, "road", "msf,components,dendrogram", threads),
                Call("partitions", spread, "road", "partition-16", threads),
                Call("postings", spread, "zipf/bitpack", "encode,decode,bm25", threads),
            )
        ],
    }
