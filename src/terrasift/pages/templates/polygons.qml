<!DOCTYPE qgis PUBLIC 'http://mrcc.com/qgis.dtd' 'SYSTEM'>
<qgis version="3.22.0" styleCategories="Symbology">
  <renderer-v2 type="categorizedSymbol" attr="{{ field }}">
    <categories>
      {% for each in classes %}
      <category value="{{ each.value }}" symbol="{{ loop.index0 }}" label="{{ each.label }}" render="true"/>
      {% endfor %}
    </categories>
    <symbols>
      {% for each in classes %}
      <symbol name="{{ loop.index0 }}" type="fill" alpha="1">
        <layer class="SimpleFill" enabled="1">
          <Option type="Map">
            <Option name="color" type="QString" value="{{ each.colour|channels|join(',') }},255"/>
            <Option name="style" type="QString" value="solid"/>
            <Option name="outline_style" type="QString" value="no"/>
          </Option>
        </layer>
      </symbol>
      {% endfor %}
    </symbols>
  </renderer-v2>
</qgis>
