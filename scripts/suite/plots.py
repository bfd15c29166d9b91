"""A figure for each experiment."""

from collections.abc import Callable

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter, NullLocator
from results import Measure, Results, Row

METHODS = {
    "rank": "Unspool",
    "plain-steps": "Wei and JaJa's plain steps",
    "wyllie": "Wyllie's pointer jumping",
    "serial": "serial walk, one CPU core",
    "array-scan": "scan of an array",
}


def panels(count: int, height: float = 3.8, same_y: bool = False) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(max(4.0 * count, 7), height), layout="constrained")
    figure.subplots(1, count, sharey=same_y)
    for axes in figure.axes:
        axes.grid(alpha=0.3)
        axes.set_axisbelow(True)
    return figure, figure.axes


def legend_below(figure: Figure) -> None:
    """One legend for all panels, in a strip that the layout leaves free."""
    handles = {
        label: handle for axes in figure.axes for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.supxlabel(" ", fontsize=16)
    figure.legend(handles.values(), handles, loc="lower center", ncols=len(handles), frameon=False, fontsize=9)


def log_axes(axes: Axes) -> None:
    axes.set(xscale="log", yscale="log")
    for axis, (low, high) in ((axes.xaxis, axes.get_xlim()), (axes.yaxis, axes.get_ylim())):
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,)))
        axis.set_major_formatter(EngFormatter(sep="") if high > 10_000 and low > 1 else "{x:g}")
        axis.set_minor_formatter(NullFormatter())


def bars(axes: Axes, results: Results, group: str, series: str, measure: Measure, label: str) -> None:
    """A row of bars for each value of the column `group`, with one bar for each value of `series`."""
    names = [name for name, _ in results.by(group)]
    all_series = list(results.by(series))
    thickness = 0.8 / len(all_series)
    for number, (name, own) in enumerate(all_series):
        places = [names.index(row.cells[group]) - 0.4 + (number + 0.5) * thickness for row in own.rows]
        drawn = axes.barh(places, own.map(measure), thickness, label=name)
        axes.bar_label(
            drawn,
            [f"{value:.3g}" if value < 999 else f"{value:.0f}" for value in own.map(measure)],
            padding=2,
            fontsize=7,
        )
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel=label, ylim=(len(names) - 0.5, -0.5))
    axes.margins(x=0.1)


def ranking(results: Results) -> Figure:
    figure, all_axes = panels(3, same_y=True)
    for axes, (shape, own) in zip(all_axes, results.by("input"), strict=True):
        for variant, label in METHODS.items():
            method = own.where(variant=variant)
            axes.plot(
                method.column("elements"),
                method.map(Row.picoseconds),
                "o-",
                label=label,
                lw=3 if variant == "rank" else 1.3,
            )
        ours = own.where(variant="rank")
        floor = ours.map(lambda row: row.picoseconds("floor_seconds"))
        axes.plot(ours.column("elements"), floor, "k--", label="one random read a node")
        axes.set(title=f"{shape} list", xlabel="nodes")
        log_axes(axes)
    all_axes[0].set_ylabel("ps a node")
    legend_below(figure)
    return figure


def phases(results: Results) -> Figure:
    figure, all_axes = panels(3, same_y=True)
    columns = [f"seconds to {phase}" for phase in ("survey", "find runs", "walk", "rank sublists", "replay by node")]
    for axes, (shape, own) in zip(all_axes, results.where(variant="rank").by("input"), strict=True):
        sizes = [f"$2^{{{int(nodes).bit_length() - 1}}}$" for nodes in own.column("elements")]
        below = [0.0] * len(sizes)
        for column in columns:
            costs = [row.picoseconds(column) for row in own.rows]
            axes.bar(sizes, costs, bottom=below, label=column.removeprefix("seconds to "))
            below = [lower + cost for lower, cost in zip(below, costs, strict=True)]
        axes.set(title=f"{shape} list", xlabel="nodes")
    all_axes[0].set_ylabel("ps a node, with a wait after each phase")
    legend_below(figure)
    return figure


def splitters(results: Results) -> Figure:
    figure, (axes,) = panels(1)
    for nodes, own in results.by("elements"):
        axes.plot(own.column("splitters"), own.map(Row.picoseconds), "o-", label=f"{int(nodes):,} nodes")
    axes.set(title="ranking a random list", xlabel="splitters", ylabel="ps a node")
    log_axes(axes)
    axes.legend()
    return figure


def by_input(measure: Measure, label: str) -> Callable[[Results], Figure]:
    def draw(results: Results) -> Figure:
        figure, (axes,) = panels(1, height=1.5 + 0.13 * len(results.rows))
        bars(axes, results, "input", "variant", measure, label)
        legend_below(figure)
        return figure

    return draw


def transactions(results: Results) -> Figure:
    figure, all_axes = panels(4, same_y=True)
    for axes, (density, own) in zip(all_axes, results.by("input"), strict=True):
        for label, method in {
            "lock-free": own.where(variant="msf", threads=""),
            "transactional": own.where(variant="stm"),
            "Boost.Graph's Kruskal, one CPU core": own.where(variant="boost"),
            "lock-free, CPU threads": Results([row for row in own.rows if row["threads"]]),
        }.items():
            if method.rows:
                axes.plot(method.column("elements"), method.map(lambda row: row["seconds"] * 1e3), "o-", label=label)
        axes.set(title=f"{density.removeprefix('degree-')} edges a vertex", xlabel="edges")
        log_axes(axes)
    all_axes[0].set_ylabel("ms")
    legend_below(figure)
    return figure


def aborts(results: Results) -> Figure:
    figure, (axes,) = panels(1)
    for density, own in results.where(variant="stm").by("input"):
        rates = own.map(lambda row: 100 * row["aborts"] / (row["aborts"] + row["commits"]))
        axes.plot(own.column("elements"), rates, "o-", label=f"{density.removeprefix('degree-')} edges a vertex")
    axes.set(title="transactional Boruvka", xscale="log", xlabel="edges", ylabel="% of attempts that abort")
    axes.set_ylim(bottom=0)
    axes.legend()
    return figure


def postings(results: Results) -> Figure:
    figure, (decoded, fused, size) = panels(3, height=5, same_y=True)
    split = Results(
        [
            Row(row.cells | dict(zip(("lists", "codec"), row.cells["input"].split("/"), strict=True)))
            for row in results.rows
        ]
    )
    bars(decoded, split.where(variant="decode"), "lists", "codec", lambda row: row.rate() / 1e9, "G ids/s, decoded")
    bars(fused, split.where(variant="sum"), "lists", "codec", lambda row: row.rate() / 1e9, "G ids/s, summed unwritten")
    bars(size, split.where(variant="decode"), "lists", "codec", lambda row: row["bits"], "bits an id")
    legend_below(figure)
    return figure


def speed_up(axes: Axes, results: Results, label: str) -> None:
    threads = results.column("threads")
    axes.plot(threads, [row.rate() / results.rows[0].rate() for row in results.rows], "o-", label=label)
    axes.set_xticks(threads, [f"{count:g}" for count in threads])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(ylabel="throughput over that of one thread")
    axes.legend()


def threads(results: Results) -> Figure:
    figure, (axes,) = panels(1)
    for variant, own in results.by("variant"):
        speed_up(axes, own, variant)
    axes.set(xlabel="CPU threads")
    axes.set_ylim(bottom=0)
    return figure


def concurrency(results: Results) -> Figure:
    figure, (axes,) = panels(1)
    for name, of_name in results.by("input"):
        for _, own in of_name.by("elements"):
            speed_up(axes, own, f"{name}, {own.rows[0]['elements'] / own.rows[0]['calls']:,.0f} elements a call")
    axes.set(xlabel="host threads, each with an executor of its own")
    axes.set_ylim(bottom=0)
    return figure


def partitions(results: Results) -> Figure:
    figure, (cuts, speeds) = panels(2, same_y=True)
    ratios = []
    for row in results.rows:
        method, parts = row.cells["variant"].split("-")
        if method == "partition":
            (metis,) = results.where(input=row.cells["input"], variant=f"metis-{parts}").rows
            cut, speed = row["cut"] / max(metis["cut"], 1), metis["seconds"] / row["seconds"]
            ratios.append(Row(row.cells | {"parts": f"{parts} parts", "cut": str(cut), "speed": str(speed)}))
    bars(cuts, Results(ratios), "input", "parts", lambda row: row["cut"], "cut over that of METIS")
    bars(speeds, Results(ratios), "input", "parts", lambda row: row["speed"], "speed over that of METIS")
    cuts.axvline(1, color="black", linestyle="--", linewidth=1)
    legend_below(figure)
    return figure


def calls(results: Results) -> Figure:
    figure, all_axes = panels(len(list(results.by("device"))), height=4.5, same_y=True)
    for axes, (device, on_device) in zip(all_axes, results.by("device"), strict=True):
        axes.set_prop_cycle(color=colormaps["tab20"](range(20)))
        for variant, own in on_device.by("variant"):
            axes.plot(own.column("elements"), own.map(lambda row: row["seconds"] * 1e3), "o-", label=variant)
        axes.set(title=device, xlabel="elements")
        log_axes(axes)
    all_axes[0].set_ylabel("ms")
    all_axes[-1].legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
    return figure


def versions(results: Results) -> Figure:
    figure, (times, sizes) = panels(2)
    bars(times, results, "variant", "input", lambda row: row.picoseconds() / 1e6, "µs a query")
    windowed = Results([row for row in results.rows if row.cells["variant"] != "all-versions"])
    label = "% more space, with the windows"
    bars(sizes, windowed, "variant", "input", extra_space, label)
    return figure


def extra_space(row: Row) -> float:
    return 100 * (row["file_over_plain"] + row["windows_over_plain"] - 1)


# By experiment, and then by the name of the image.
FIGURES: dict[str, dict[str, Callable[[Results], Figure]]] = {
    "ranking": {"ranking": ranking, "phases": phases},
    "splitters": {"splitters": splitters},
    "lists": {"lists": by_input(Row.picoseconds, "ps a node")},
    "trees": {"trees": by_input(Row.picoseconds, "ps a vertex")},
    "forests": {"forests": by_input(lambda row: row["seconds"] * 1e3, "ms")},
    "transactions": {"transactions": transactions, "aborts": aborts},
    "postings": {"postings": postings},
    "streaming": {"streaming": by_input(Row.picoseconds, "ps an edge")},
    "threads": {"threads": threads},
    "files": {"files": by_input(lambda row: 1e3 / row.picoseconds(), "GB a second")},
    "indexing": {"indexing": by_input(lambda row: 1e6 / row.picoseconds(), "MB a second")},
    "dictionaries": {"dictionaries": by_input(lambda row: row.picoseconds() / 1e3, "ns a token")},
    "versions": {"versions": versions},
    "concurrency": {"concurrency": concurrency},
    "partitions": {"partitions": partitions},
    "calls": {"calls": calls},
}
