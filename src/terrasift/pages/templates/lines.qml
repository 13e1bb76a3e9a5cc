<!DOCTYPE qgis PUBLIC 'http://mrcc.com/qgis.dtd' 'SYSTEM'>
<qgis version="3.22.0" styleCategories="Symbology">
  <renderer-v2 type="categorizedSymbol" attr="{{ field }}">
    <categories>
      {% for each in classes %}
      <category value="{{ each.value }}" symbol="{{ loop.index0 }}" label="{{ each.label }}" render="true"/>
      {% endfor %}
      {# A line that the mapper adds has no symbol yet, and must still be seen. #}
      <category value="" symbol="{{ classes|length }}" label="Other" render="true"/>
    </categories>
    <symbols>
      {% for each in classes + classes[:1] %}
      <symbol name="{{ loop.index0 }}" type="line" alpha="1">
        <layer class="SimpleLine" enabled="1">
          <Option type="Map">
            <Option name="line_color" type="QString" value="0,0,0,255"/>
            <Option name="line_style" type="QString" value="{{ each.style }}"/>
            <Option name="line_width" type="QString" value="{{ each.width }}"/>
            <Option name="line_width_unit" type="QString" value="MM"/>
          </Option>
        </layer>
      </symbol>
      {% endfor %}
    </symbols>
  </renderer-v2>
</qgis>
