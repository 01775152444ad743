# Turns the records of `run`, each `KIND NAME KEY=VALUE...` or `KIND TEXT`, into Markdown. Times are in nanoseconds.
{
	item[$1, ++count[$1]] = substr($0, length($1) + 2)
	name[$1, count[$1]] = $2
	for (i = 3; i <= NF; i++)
		if (split($i, pair, "=") == 2) figure[$1, $2, pair[1]] = pair[2]
}

function shown(format, value) { return value == "" ? "-" : sprintf(format, value) }
function ratio(a, b) { return a == "" || b + 0 <= 0 ? "" : a / b }
function rate(build, program) { return ratio(figure[build, program, "work"], figure[build, program, "round"]) }
function milliseconds(time) { return shown("%.1f", ratio(time, 1e6)) }

function table(title, about, columns,    rule) {
	rule = columns
	gsub(/[^|]+/, "---", rule)
	printf "\n## %s\n\n%s\n\n| %s |\n|%s|\n", title, about, columns, rule
}

function summary(    i) {
	printf "# weft on %s\n\n", item["card", 1] == "" ? "an unnamed GPU" : item["card", 1]
	printf "Copy mode. %d of %d checks passed, against what clang's build printed.", count["passed"], count["checked"]
	if (count["left-out"]) printf " Left out, for inexact libm or by their marks:"
	for (i = 1; i <= count["left-out"]; i++) printf " %s%s", item["left-out", i], i < count["left-out"] ? "," : "."
	printf "\nThe CPU build had %s workers.\n", shown("%d", figure["cpu", name["cpu", 1], "workers"])
	for (i = 1; i <= count["note"]; i++) print item["note", i]
	if (count["failure"]) printf "\n## Failures\n\n"
	for (i = 1; i <= count["failure"]; i++) print "- " item["failure", i]
}

function goal(program, rival, its_rate, percent,    share, verdict) {
	share = ratio(rate("gpu", program), its_rate / 100)
	verdict = share == "" ? "not measured" : share >= percent ? "met" : "MISSED"
	printf "| %s | %d%% of %s | %s | %s |\n", program, percent, rival, shown("%.1f%%", share), verdict
}

# cuBLAS may use the tensor cores for doubles even in pedantic mode. Without them it cannot pass the peak.
function product_goal(p,    cublas, peak) {
	cublas = rate("cublas", p)
	peak = figure["device", "ceilings", substr(p, length("product_") + 1)]
	if (peak != "" && cublas > peak + 0) goal(p, "the peak, which cuBLAS passes on tensor cores", peak, 70)
	else goal(p, "cuBLAS", cublas, 70)
}

function goals(    i, p, bandwidth) {
	bandwidth = figure["device", "ceilings", "bandwidth"]
	table("Goals", "cuBLAS is in pedantic mode. Copy bandwidth, in GB/s read and written: " shown("%d", bandwidth) \
		". Peak of fused multiply-adds, in GFLOP/s: " shown("%d", figure["device", "ceilings", "float"]) " in float, " \
		shown("%d", figure["device", "ceilings", "double"]) " in double.", "Program | Goal | Reached | Verdict")
	for (i = 1; i <= count["cpu"]; i++) {
		p = name["cpu", i]
		if (p ~ /^product_/) product_goal(p)
		if (p ~ /^stencil_/) goal(p, "copy bandwidth", bandwidth, 80)
	}
}

function kernels(    i, p) {
	table("Kernels", "Rates with the data in place. weft's GPU build has no cost model.",
		"Program | Unit | weft GPU | weft CPU | Plain CUDA | cuBLAS")
	for (i = 1; i <= count["cpu"]; i++) {
		p = name["cpu", i]
		printf "| %s | %s | %s | %s | %s | %s |\n", p, figure["cpu", p, "unit"], shown("%.5g", rate("gpu", p)),
			shown("%.5g", rate("cpu", p)), shown("%.5g", rate("plain", p)), shown("%.5g", rate("cublas", p))
	}
}

function code(    i, p) {
	if (count["code"]) table("Code", "Machine instructions for each point. The goal is at most 1.5 times plain CUDA's.", "Program | weft | Plain CUDA")
	for (i = 1; i <= count["code"]; i++) {
		p = name["code", i]
		printf "| %s | %s | %s |\n", p, shown("%.1f", figure["code", p, "weft"]), shown("%.1f", figure["code", p, "plain"])
	}
}

function calls(    i, p) {
	table("With copies", "Milliseconds for all rounds, with allocation, copies and the loading of kernels.",
		"Program | weft GPU | weft CPU | Plain CUDA | cuBLAS | MB to the device | MB back")
	for (i = 1; i <= count["cpu"]; i++) {
		p = name["cpu", i]
		printf "| %s | %s | %s | %s | %s | %s | %s |\n", p, milliseconds(figure["gpu", p, "call"]),
			milliseconds(figure["cpu", p, "call"]), milliseconds(figure["plain", p, "call"]),
			milliseconds(figure["cublas", p, "call"]), shown("%.1f", ratio(figure["gpu", p, "h2d_bytes"], 1e6)),
			shown("%.1f", ratio(figure["gpu", p, "d2h_bytes"], 1e6))
	}
}

function whole_runs(    i, p) {
	table("Whole runs", "Milliseconds for the process, under the default settings. Those named long are the programs above.",
		"Program | weft GPU | weft CPU | Kernels launched")
	for (i = 1; i <= count["whole"]; i++) {
		p = name["whole", i]
		printf "| %s | %s | %s | %d |\n", p, milliseconds(figure["whole", p, "gpu"]), milliseconds(figure["whole", p, "cpu"]),
			figure["whole", p, "kernels"]
	}
}

function costs(    i, c) {
	table("Cost model", "The constants of runtime/src/gpu/cost.c, in nanoseconds. An instruction's is that of one integer loop.",
		"Constant | Assumed | Measured")
	for (i = 1; i <= count["assumed"]; i++) {
		c = name["assumed", i]
		printf "| %s | %.3g | %s |\n", c, figure["assumed", c, "value"], shown("%.3g", figure["measured", "costs", c])
	}
}

END {
	summary()
	goals()
	kernels()
	code()
	calls()
	whole_runs()
	costs()
}
