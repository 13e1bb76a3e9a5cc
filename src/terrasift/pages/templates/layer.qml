{% import "style.xml" as parts %}<!DOCTYPE qgis PUBLIC 'http://mrcc.com/qgis.dtd' 'SYSTEM'>
<qgis version="3.22.0" styleCategories="Symbology|Labeling|Fields|Forms" labelsEnabled="{{ 1 if style.text else 0 }}">
{{ parts.styled(style) }}
</qgis>
