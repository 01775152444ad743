package report

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	chartWidth = 560
	rowHeight  = 22
	// legendRows is the room above the first program.
	legendRows = 2.5
)

// glyphs differ in shape as well as colour, for readers who cannot tell colours apart.
var glyphs = []draw.GlyphStyle{
	{Color: color.RGBA{0, 90, 170, 255}, Shape: draw.CircleGlyph{}, Radius: 3.5},
	{Color: color.RGBA{80, 160, 220, 255}, Shape: draw.RingGlyph{}, Radius: 3},
	{Color: color.RGBA{215, 95, 0, 255}, Shape: draw.PyramidGlyph{}, Radius: 3},
	{Color: color.RGBA{0, 150, 110, 255}, Shape: draw.BoxGlyph{}, Radius: 3},
}

// chart draws a row for each program and one for the means, with the speed-ups on a logarithmic axis.
func (s Suite) chart() ([]byte, error) {
	p := plot.New()
	for _, f := range []*font.Font{&p.X.Label.TextStyle.Font, &p.X.Tick.Label.Font, &p.Y.Tick.Label.Font, &p.Legend.TextStyle.Font} {
		f.Variant, f.Size = "Sans", 10
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{220}, color.Gray{240}
	top := float64(len(s.Programs)) + legendRows
	parity := &plotter.Line{XYs: plotter.XYs{{X: 1, Y: -0.5}, {X: 1, Y: top}}, LineStyle: plotter.DefaultLineStyle}
	p.Add(grid, parity)
	for build := 1; build < len(s.Builds); build++ {
		if err := s.plotBuild(p, build); err != nil {
			return nil, err
		}
	}
	s.labelAxes(p)

	canvas := vgsvg.New(chartWidth, vg.Length(top+2.5)*rowHeight)
	p.Draw(draw.New(canvas))
	var svg bytes.Buffer
	_, err := canvas.WriteTo(&svg)
	return svg.Bytes(), err
}

// marks are speed-ups, each with a whisker from its slowest run to its fastest.
type marks struct {
	plotter.XYs
	plotter.XErrors
}

func (m *marks) add(row, speedup, least, most float64) {
	m.XYs = append(m.XYs, plotter.XY{X: speedup, Y: row})
	m.XErrors = append(m.XErrors, struct{ Low, High float64 }{speedup - least, most - speedup})
}

func (s Suite) marksOf(build int) marks {
	var m marks
	nudge := 0.6 * (0.5 - float64(build)/float64(len(s.Builds))) // keeps equal speed-ups apart
	for i, p := range s.Programs {
		if sample, base := p.Samples[build], p.Samples[0].Median(); !sample.Failed() {
			m.add(float64(len(s.Programs)-i)+nudge, p.Speedup(build), base/slices.Max(sample.Runs), base/slices.Min(sample.Runs))
		}
	}
	if mean, ok := s.Mean(build); ok {
		m.add(nudge, mean, mean, mean)
	}
	return m
}

func (s Suite) plotBuild(p *plot.Plot, build int) error {
	m := s.marksOf(build)
	dots, err := plotter.NewScatter(m)
	if err != nil {
		return err
	}
	whiskers, err := plotter.NewXErrorBars(m)
	if err != nil {
		return err
	}
	dots.GlyphStyle = glyphs[(build-1)%len(glyphs)]
	whiskers.Color, whiskers.CapWidth = dots.Color, 0
	p.Add(whiskers, dots)
	p.Legend.Add(s.Builds[build], dots)
	return nil
}

func (s Suite) labelAxes(p *plot.Plot) {
	names := []string{"geometric mean"}
	for _, program := range slices.Backward(s.Programs) {
		names = append(names, program.Name)
	}
	p.NominalY(names...)
	p.Legend.Top = true

	p.X.Min, p.X.Max = math.Exp2(math.Ceil(math.Log2(p.X.Min))-1), math.Exp2(math.Floor(math.Log2(p.X.Max))+1)
	var ticks plot.ConstantTicks
	for x := p.X.Min; x <= p.X.Max; x *= 2 {
		ticks = append(ticks, plot.Tick{Value: x, Label: fmt.Sprintf("%.3g", x)})
	}
	p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, ticks
	p.X.Label.Text = "speed-up over " + s.Builds[0]
}
