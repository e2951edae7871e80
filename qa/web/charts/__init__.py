"""Charts drawn on the server as SVG, each with a table. Show one as `{{ chart }}`."""

from qa.web.charts.data import Limit, Marker, Point, Series
from qa.web.charts.drawing import BarChart, ChangeBar, IntervalBar, LineChart, Sparkline
