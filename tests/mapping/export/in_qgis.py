"""Run by QGIS's own Python: open a project, edit it, draw it, and print what was found as JSON."""

import json
import sys

from qgis.core import (
    QgsApplication,
    QgsFeature,
    QgsGeometry,
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsPointXY,
    QgsProject,
    QgsRasterLayer,
    QgsRectangle,
    QgsValueRelationFieldFormatter,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSize


def draw(layers, crs, extent, path):
    settings = QgsMapSettings()
    settings.setLayers(layers)
    settings.setDestinationCrs(crs)
    settings.setExtent(extent)
    settings.setOutputSize(QSize(*given.get("size", (300, 800))))
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    job.renderedImage().save(path)


def described(layer):
    is_valid = layer.isValid() and (layer.crs().isValid() or not layer.isSpatial())
    renderer = layer.renderer()
    return {"valid": is_valid, "renderer": renderer and renderer.type()}


given = json.loads(sys.argv[1])
application = QgsApplication([], False)
application.initQgis()
project, found = QgsProject.instance(), {}
if "project" in given:
    assert project.read(given["project"])
    by_name = {layer.name(): layer for layer in project.mapLayers().values()}
    found["layers"] = {name: described(layer) for name, layer in by_name.items()}
    polygons, lines = by_name["MapUnitPolys"], by_name["lines"]
    widget = polygons.editorWidgetSetup(polygons.fields().indexOf("MapUnit"))
    found["units"] = [
        each.key for each in QgsValueRelationFieldFormatter.createCache(widget.config())
    ]
    for layer in by_name.values():
        if isinstance(layer, QgsVectorLayer):
            assert layer.startEditing() and layer.commitChanges()
    if "edit" in given:
        place = QgsGeometry.fromPointXY(QgsPointXY(*given["edit"]))
        (held,) = (each for each in polygons.getFeatures() if each.geometry().contains(place))
        polygons.startEditing()
        polygons.changeAttributeValue(held.id(), polygons.fields().indexOf("MapUnit"), "dunes")
        fault = QgsFeature(lines.fields())
        fault.setGeometry(QgsGeometry.fromWkt(given["fault"]))
        fault["Type"], fault["IdentityConfidence"] = "fault", "questionable"
        lines.startEditing()
        assert lines.addFeature(fault) and lines.commitChanges() and polygons.commitChanges()
    shown = [layer for layer in project.layerTreeRoot().layerOrder() if layer.isSpatial()]
    extent = QgsRectangle(project.viewSettings().defaultViewExtent())
    draw(shown, project.crs(), extent, given["pictures"] + "/project.png")
    if "dem" in given:
        dem = QgsRasterLayer(given["dem"])
        draw([dem], dem.crs(), dem.extent(), given["pictures"] + "/dem.png")
        draw([polygons, dem], dem.crs(), dem.extent(), given["pictures"] + "/over.png")
for address in given.get("open", []):
    layer = QgsRasterLayer(address) if address.endswith(".tif") else QgsVectorLayer(address)
    found[address] = described(layer)
    found[address]["styled"] = isinstance(layer, QgsRasterLayer) or layer.loadDefaultStyle()[1]
print(json.dumps(found))
project.clear()
