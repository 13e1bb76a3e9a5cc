{# The parts of a style that a QML file and a QGIS project have in common. #}

{% macro options(values) -%}
<Option type="Map">{% for name, value in values.items() %}<Option name="{{ name }}" type="QString" value="{{ value }}"/>{% endfor %}</Option>
{%- endmacro %}

{% macro computed(property, expression) -%}
<data_defined_properties><Option type="Map"><Option name="properties" type="Map"><Option name="{{ property }}" type="Map"><Option name="active" type="bool" value="true"/><Option name="expression" type="QString" value="{{ expression }}"/><Option name="type" type="int" value="3"/></Option></Option><Option name="type" type="QString" value="collection"/></Option></data_defined_properties>
{%- endmacro %}

{% macro symbol(style, each, name) -%}
{% set colour = each.colour|channels|join(",") ~ ",255" -%}
<symbol name="{{ name }}" type="{{ style.kind }}" alpha="1">
  {%- if style.kind == "fill" %}
  <layer class="SimpleFill" enabled="1">{{ options({"color": each.colour|channels|join(",") ~ "," ~ (255 * style.opacity)|int, "outline_style": each.dash if each.width else "no", "outline_color": "0,0,0,255" if style.opacity else colour, "outline_width": each.width}) }}</layer>
  {%- elif style.kind == "marker" %}
  <layer class="SimpleMarker" enabled="1">{{ options({"name": "circle", "color": colour, "outline_color": "0,0,0,255", "size": each.width}) }}</layer>
  {%- else %}
  <layer class="SimpleLine" enabled="1">{{ options({"line_color": colour, "line_style": each.dash, "line_width": each.width}) }}</layer>
  {%- if style.queried %}
  <layer class="MarkerLine" enabled="1">{{ options({"placement": "interval", "interval": 22, "offset_along_line": 7, "rotate": 0}) }}{{ computed("enabled", style.queried) }}
    <symbol name="@{{ name }}@1" type="marker" alpha="1">
      <layer class="SimpleMarker" enabled="1">{{ options({"name": "circle", "color": "255,255,255,255", "outline_style": "no", "size": 3}) }}</layer>
      <layer class="FontMarker" enabled="1">{{ options({"chr": "?", "font": "Serif", "size": 3, "offset": "0,-0.4", "color": colour}) }}</layer>
    </symbol>
  </layer>
  {%- endif %}
  {%- endif %}
</symbol>
{%- endmacro %}

{# In a project, `units` is the id of the layer that lists the units. #}
{% macro styled(style, units="") -%}
{% if style.symbols -%}
<renderer-v2 type="categorizedSymbol" attr="{{ style.by }}">
<categories>
  {%- for each in style.symbols %}
  <category value="{{ each.value }}" symbol="{{ loop.index0 }}" label="{{ each.label }}" render="true"/>
  {%- endfor %}
  <category value="" symbol="{{ style.symbols|length }}" label="{{ style.other.label }}" render="true"/>
</categories>
<symbols>
{% for each in style.symbols %}{{ symbol(style, each, loop.index0) }}
{% endfor %}{{ symbol(style, style.other, style.symbols|length) }}
</symbols>
</renderer-v2>
{%- elif style.kind -%}
<renderer-v2 type="singleSymbol"><symbols>{{ symbol(style, style.other, 0) }}</symbols></renderer-v2>
{%- endif %}
{% if style.text -%}
<labeling type="simple"><settings>
  <text-style fieldName="{{ style.text }}" isExpression="1" fontFamily="Serif" fontSize="10" textColor="0,0,0,255"><text-buffer bufferDraw="1" bufferSize="0.6" bufferColor="255,255,255,255"/></text-style>
  {% if style.kind == "fill" %}<placement placement="4" fitInPolygonOnly="1"/>{% else %}<placement placement="0" dist="1.5"/>{% endif %}
  <rendering drawLabels="1" obstacle="0"/>
</settings></labeling>
{%- endif %}
<fieldConfiguration>
  {%- if style.unit_field and units %}
  <field name="{{ style.unit_field }}"><editWidget type="ValueRelation"><config>{{ options({"Layer": units, "Key": "Unit", "Value": "Unit", "Description": '"Name"', "AllowNull": "true", "OrderByValue": "true", "FilterExpression": '"merged_into" IS NULL AND "fid" = maximum("fid", "Unit")'}) }}</config></editWidget></field>
  {%- elif style.unit_field %}
  <field name="{{ style.unit_field }}"><editWidget type="UniqueValues"><config>{{ options({"Editable": "true"}) }}</config></editWidget></field>
  {%- endif %}
  {%- for name, values in style.choices.items() %}
  <field name="{{ name }}"><editWidget type="ValueMap"><config><Option type="Map"><Option name="map" type="List">{% for value in values %}{{ options({value: value}) }}{% endfor %}</Option></Option></config></editWidget></field>
  {%- endfor %}
</fieldConfiguration>
<editable>{% for name in style.locked %}<field name="{{ name }}" editable="0"/>{% endfor %}</editable>
{%- endmacro %}
